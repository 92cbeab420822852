"""The half of `exports_check` that runs in another library's environment."""

import math
import sys
from importlib.metadata import version

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"


def trl(folder):
    from datasets import load_dataset
    from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM
    from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer

    tokenizer = AutoTokenizer.from_pretrained(TOKENIZER)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), **sizes)).save_pretrained(f"{folder}/tiny")
    one_step = {"max_steps": 1, "per_device_train_batch_size": 2, "use_cpu": True, "bf16": False}
    quiet = {"report_to": "none", "save_strategy": "no", "disable_tqdm": True}
    for name, kind, config in (
        ("distillation", SFTTrainer, SFTConfig),
        ("best-of-n", SFTTrainer, SFTConfig),
        ("preferences", DPOTrainer, DPOConfig),
    ):
        data = load_dataset("json", data_files=f"{folder}/{name}.jsonl", split="train", cache_dir=folder)
        arguments = config(f"{folder}/out", max_length=None, learning_rate=1e-3, **one_step, **quiet)
        trainer = kind(f"{folder}/tiny", args=arguments, train_dataset=data, processing_class=tokenizer)
        before = trainer.model.lm_head.weight.detach().clone()
        loss = trainer.train().training_loss
        assert math.isfinite(loss) and loss > 0 and not before.equal(trainer.model.lm_head.weight)
        print(f"TRL {version('trl')} {kind.__name__}, {name}: {len(data)} examples, loss {loss:.3f}")


def ragas(folder):
    from ragas import EvaluationDataset

    data = EvaluationDataset.from_jsonl(f"{folder}/ragas.jsonl")
    assert data[0].response == "加快查询"
    assert data[1].retrieved_contexts and all(sample.user_input and sample.reference for sample in data)
    print(f"RAGAS {version('ragas')}: {len(data)} samples")


if __name__ == "__main__":
    {"trl": trl, "ragas": ragas}[sys.argv[1]](sys.argv[2])
