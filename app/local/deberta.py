"""A faster forward pass over the weights of a DeBERTa-v3 classifier.

The stock pass projects all 512 relative positions in every layer of every call, which costs more than a
short pair does. This one projects them once, packs the pairs end to end with no padding, and works out
only the first token of the last layer. Those steps are exact; `Int8Linear` is the one that is not.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from app.local.int8 import Int8Linear

Linear = Callable[[Tensor], Tensor]


def fits(config: Any) -> bool:
    """Whether a model is built the way that this pass assumes."""
    return bool(
        config.model_type == "deberta-v2"
        and config.relative_attention
        and config.hidden_act == "gelu"
        and set(config.pos_att_type or ()) == {"c2p", "p2c"}
        and getattr(config, "share_att_key", False)
        and getattr(config, "position_buckets", 0) > 0
        and getattr(config, "embedding_size", config.hidden_size) == config.hidden_size
        and not (
            config.position_biased_input or config.type_vocab_size or getattr(config, "conv_kernel_size", 0)
        )
    )


class _Layer:
    def __init__(self, layer: Any, positions: Tensor) -> None:
        attention = layer.attention.self
        self.heads: int = attention.num_attention_heads
        self.scale = (3 * attention.attention_head_size) ** -0.5
        self.position_keys = self._by_head(attention.key_proj(positions)).mT.contiguous() * self.scale
        self.position_queries = self._by_head(attention.query_proj(positions)).mT.contiguous() * self.scale
        projections = (attention.query_proj, attention.key_proj, attention.value_proj)
        joined = nn.Linear(1, 1)
        joined.weight = nn.Parameter(torch.cat([part.weight for part in projections]), requires_grad=False)
        joined.bias = nn.Parameter(torch.cat([part.bias for part in projections]), requires_grad=False)
        self.linears: dict[str, Linear] = {
            "project": joined,
            "merge": layer.attention.output.dense,
            "widen": layer.intermediate.dense,
            "narrow": layer.output.dense,
        }
        self.attention_norm = layer.attention.output.LayerNorm
        self.output_norm = layer.output.LayerNorm

    def _by_head(self, tokens: Tensor) -> Tensor:
        return tokens.reshape(len(tokens), self.heads, -1).transpose(0, 1)

    def _attend(self, projected: Tensor, buckets: Tensor) -> Tensor:
        size = len(projected)
        query, key, value = map(self._by_head, projected.chunk(3, dim=1))
        low, high = int(buckets[0, size - 1]), int(buckets[size - 1, 0]) + 1
        index = (buckets[:size, :size] - low).expand(self.heads, size, size)
        scores = torch.bmm(query, self.position_keys[:, :, low:high]).gather(2, index)
        scores += torch.bmm(key, self.position_queries[:, :, low:high]).gather(2, index.mT).mT
        weights = scores.baddbmm_(query, key.mT, alpha=self.scale).softmax(2)
        return torch.bmm(weights, value).transpose(0, 1).flatten(1)

    def __call__(self, tokens: Tensor, sizes: list[int], buckets: Tensor, keep: Tensor | slice) -> Tensor:
        projected = torch.split(self.linears["project"](tokens), sizes)
        context = torch.cat([self._attend(pair, buckets) for pair in projected])
        tokens = self.attention_norm(self.linears["merge"](context[keep]).add_(tokens[keep]))
        wide = functional.gelu(self.linears["widen"](tokens))
        output: Tensor = self.output_norm(self.linears["narrow"](wide).add_(tokens))
        return output


class PackedDeberta:
    """Token ids in; logits out."""

    def __init__(self, model: Any) -> None:
        config, encoder = model.config, model.deberta.encoder
        self._words = model.deberta.embeddings.word_embeddings
        self._norm = model.deberta.embeddings.LayerNorm.float()
        self._pooler = model.pooler.float()
        self._classifier = model.classifier.float()
        positions = encoder.float().get_rel_embedding()
        self._layers = [_Layer(layer, positions) for layer in encoder.layer]
        at = torch.arange(config.max_position_embeddings)
        span = config.position_buckets
        buckets = make_log_bucket_position(at[:, None] - at, span, encoder.max_relative_positions)
        self._buckets = (buckets.long() + span).clamp(0, 2 * span - 1)

    @torch.inference_mode()
    def quantise(self, sample: Sequence[list[int]]) -> None:
        """Go over to 8-bit layers, scaled to suit these sequences."""
        tokens, sizes = self._embed(sample)
        for layer in self._layers:
            quantised: dict[str, Linear] = {}
            for name, linear in layer.linears.items():
                assert isinstance(linear, nn.Linear)
                linear.register_forward_pre_hook(
                    lambda module, inputs, name=name, to=quantised: to.update(
                        {name: Int8Linear(module, *inputs)}
                    )
                )
            tokens = layer(tokens, sizes, self._buckets, slice(None))
            layer.linears = quantised

    def _embed(self, sequences: Sequence[list[int]]) -> tuple[Tensor, list[int]]:
        ids = torch.tensor([token for sequence in sequences for token in sequence])
        return self._norm(self._words(ids).float()), [len(sequence) for sequence in sequences]

    def __call__(self, sequences: Sequence[list[int]]) -> Tensor:
        tokens, sizes = self._embed(sequences)
        for layer in self._layers[:-1]:
            tokens = layer(tokens, sizes, self._buckets, slice(None))
        firsts = torch.tensor([0, *sizes[:-1]]).cumsum(0)
        states = self._layers[-1](tokens, sizes, self._buckets, firsts)
        logits: Tensor = self._classifier(self._pooler(states[:, None]))
        return logits
