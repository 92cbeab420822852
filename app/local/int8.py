"""Linear layers in 8-bit integers, which take about half the time on x86 processors."""

import platform

import torch
from torch import Tensor, nn

_LEVELS = 127
"""Inputs take seven bits: with eight, AVX2 overflows as it adds two products."""


def supported() -> bool:
    return platform.machine().lower() in {"x86_64", "amd64"} and torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]


class Int8Linear:
    """Each token has a scale of its own, so that its batch mates have no effect on it.

    A few channels are far larger than the rest. Centring them on a sample of inputs, and moving half of
    their range into the weights (SmoothQuant, arXiv 2211.10438), keeps them from drowning the others.
    """

    def __init__(self, layer: nn.Linear, sample: Tensor) -> None:
        centre = sample.mean(0)
        spread = (sample - centre).abs().amax(0)
        self._shrink = spread.clamp(min=spread.median()).rsqrt()
        self._shift = -centre * self._shrink
        self._bias = layer.bias + layer.weight @ centre
        weight = layer.weight / self._shrink
        self._scale = weight.abs().amax(1) / 127
        rounded = (weight / self._scale[:, None]).round()
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._weight = torch.ops.onednn.qlinear_prepack(rounded.to(torch.int8), None)
        self._sums = rounded.sum(1) * self._scale

    def __call__(self, tokens: Tensor) -> Tensor:
        tokens = torch.addcmul(self._shift, tokens, self._shrink)
        low = tokens.amin(1, keepdim=True)
        step = ((tokens.amax(1, keepdim=True) - low) / _LEVELS).clamp(min=1e-9)
        levels = tokens.sub_(low - step / 2).div_(step).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            levels,
            1.0,
            0,
            self._weight,
            self._scale,
            self._zeros,
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )
        return torch.addcmul(self._bias, product, step, out=product).addcmul_(low, self._sums)
