"""Write the tiny models in this folder, and what transformers computes with them.

micromamba create -p ENV -c conda-forge transformers=5.17 pytorch-cpu safetensors
ENV/bin/python hf/testdata/generate.py [MODEL...]

With no MODEL it writes them all.
"""

import json
import shutil
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers.activations import ACT2FN

HERE = Path(__file__).resolve().parent

DIM, HIDDEN, LAYERS = 8, 19, 2
TOKENS = {"vocab_size": 4, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
COMMON = TOKENS | {
    "hidden_size": DIM,
    "num_hidden_layers": LAYERS,
    "num_attention_heads": 2,
    "max_position_embeddings": 4,
}
ENCODER = COMMON | {"intermediate_size": HIDDEN}
DECODER = ENCODER | {"num_key_value_heads": 1, "head_dim": 4}
VISION = {"hidden_size": 2, "intermediate_size": 2, "num_hidden_layers": 1}
VISION |= {"num_attention_heads": 1, "image_size": 2, "patch_size": 2}
GEMMA3 = {"text_config": DECODER, "vision_config": VISION, "mm_tokens_per_image": 1}
QWEN_VISION = {"depth": 1, "hidden_size": 4, "intermediate_size": 2, "num_heads": 1}
QWEN_VISION |= {"patch_size": 1, "temporal_patch_size": 1, "spatial_merge_size": 1}
QWEN_VISION |= {"out_hidden_size": DIM, "num_position_embeddings": 4}
QWEN3_VL = {"text_config": DECODER, "vision_config": QWEN_VISION | {"deepstack_visual_indexes": []}}
QWEN3_5_TEXT = DECODER | {
    "layer_types": ["linear_attention", "full_attention"],
    "linear_key_head_dim": 2,
    "linear_value_head_dim": 2,
    "linear_num_key_heads": 1,
    "linear_num_value_heads": 1,
}
QWEN3_5 = {"text_config": QWEN3_5_TEXT, "vision_config": QWEN_VISION}

# For each folder: the model's class, its settings and the type of its weights.
MODELS: dict[str, tuple[str, dict[str, Any], str]] = {
    "bert": ("BertModel", ENCODER, "float32"),
    "bert-head": ("BertForMaskedLM", ENCODER | {"hidden_act": "relu"}, "float16"),
    "roberta": ("RobertaModel", ENCODER, "float16"),
    "roberta-head": ("RobertaForSequenceClassification", ENCODER, "float32"),
    "xlm-roberta": ("XLMRobertaForMaskedLM", ENCODER, "float16"),
    "camembert": ("CamembertForMaskedLM", ENCODER, "float16"),
    "mpnet": ("MPNetModel", ENCODER, "float32"),
    "mpnet-head": ("MPNetForMaskedLM", ENCODER | {"hidden_act": "prelu"}, "float16"),
    "distilbert": ("DistilBertModel", COMMON | {"hidden_dim": HIDDEN}, "float64"),
    "distilbert-head": ("DistilBertForQuestionAnswering", COMMON | {"hidden_dim": 9}, "float16"),
    "gpt2": ("GPT2Model", COMMON, "float32"),
    "gpt2-head": ("GPT2LMHeadModel", COMMON | {"n_inner": DIM}, "bfloat16"),  # square weights
    "llama": ("LlamaModel", DECODER, "float32"),
    "llama-biased": ("LlamaForQuestionAnswering", DECODER | {"mlp_bias": True}, "float16"),
    "llama-sharded": ("LlamaForCausalLM", DECODER, "bfloat16"),
    "mistral": ("MistralForCausalLM", DECODER, "bfloat16"),
    "qwen2": ("Qwen2ForCausalLM", DECODER, "bfloat16"),
    "qwen3": ("Qwen3Model", DECODER, "bfloat16"),
    "qwen3-vl": ("Qwen3VLModel", QWEN3_VL, "bfloat16"),
    "qwen3-vl-head": ("Qwen3VLForConditionalGeneration", QWEN3_VL, "bfloat16"),
    "qwen3-vl-text": ("Qwen3VLTextModel", DECODER, "bfloat16"),
    "qwen3-5": ("Qwen3_5ForConditionalGeneration", QWEN3_5, "bfloat16"),
    "qwen3-5-text": ("Qwen3_5ForCausalLM", QWEN3_5_TEXT, "bfloat16"),
    "apertus": ("ApertusForCausalLM", DECODER, "bfloat16"),
    "gemma": ("GemmaForCausalLM", DECODER, "bfloat16"),
    "gemma2": ("Gemma2ForCausalLM", DECODER, "bfloat16"),
    "gemma3-text": ("Gemma3ForCausalLM", DECODER, "bfloat16"),
    "gemma3": ("Gemma3Model", GEMMA3, "bfloat16"),
    "gemma3-head": ("Gemma3ForConditionalGeneration", GEMMA3, "bfloat16"),
    "phi3": ("Phi3ForCausalLM", DECODER, "bfloat16"),
}


def blocks(model: nn.Module) -> list[Callable[[Tensor], Tensor]]:
    """Return transformers' own feed-forward modules, layer by layer."""
    found: list[Any] = []
    for name, module in model.named_modules():
        if "vision" in name or "visual" in name:
            continue
        if name.endswith((".mlp", ".ffn")):
            found.append(module)
        elif hasattr(module, "intermediate"):
            # BERT's output module also adds the residual and normalises, so only its dense is used.
            found.append(nn.Sequential(module.intermediate, module.output.dense))
    assert len(found) == LAYERS
    return found


def write_model(folder: Path, class_name: str, settings: dict[str, Any], dtype: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    torch.manual_seed(zlib.crc32(folder.name.encode()))  # a new model leaves the others as they are
    model_class = getattr(transformers, class_name)
    model = model_class(model_class.config_class(**settings))
    for parameter in model.parameters():
        parameter.normal_(std=0.4)  # large enough to reach the curved part of the activations
    shard_size = "1KB" if folder.name.endswith("sharded") else "1GB"
    model.to(getattr(torch, dtype)).save_pretrained(folder, max_shard_size=shard_size)
    (folder / "generation_config.json").unlink(missing_ok=True)

    model = model_class.from_pretrained(folder, dtype=torch.float32).eval()
    x = torch.randn(1, 7, DIM)
    outputs = {f"y{i}": block(x) for i, block in enumerate(blocks(model))}
    save_file({"x": x} | outputs, folder / "expected.safetensors")


def defaults(model_type: str) -> dict[str, object]:
    """Describe the blocks of a config that has nothing but its type."""
    config = transformers.AutoConfig.for_model(model_type).get_text_config()
    hidden = [getattr(config, key, None) for key in ("intermediate_size", "hidden_dim", "n_inner")]
    keys = ("hidden_act", "hidden_activation", "activation", "activation_function")
    (activation,) = (getattr(config, key) for key in keys if hasattr(config, key))
    return {
        "dim": config.hidden_size,
        "hidden": next(filter(None, hidden), 4 * config.hidden_size),
        "layers": config.num_hidden_layers,
        "activation": activation,
    }


def write_defaults() -> None:
    types = {getattr(transformers, name).config_class.model_type for name, _, _ in MODELS.values()}
    table = {model_type: defaults(model_type) for model_type in sorted(types)}
    (HERE / "defaults.json").write_text(json.dumps(table, indent=2) + "\n")


def write_activations() -> None:
    """Record the first block of the Llama with each activation that has no learned parameters."""
    folder = HERE / "models" / "llama"
    x = load_file(folder / "expected.safetensors")["x"]
    block = transformers.LlamaModel.from_pretrained(folder).layers[0].mlp
    outputs = {}
    for name in ACT2FN:
        block.act_fn = ACT2FN[name]
        if not block.act_fn.state_dict():
            outputs[name] = block(x)
    save_file(outputs, HERE / "activations.safetensors")


if __name__ == "__main__":
    transformers.logging.disable_progress_bar()
    torch.set_grad_enabled(False)
    for model_name in sys.argv[1:] or MODELS:
        write_model(HERE / "models" / model_name, *MODELS[model_name])
    write_defaults()
    write_activations()
