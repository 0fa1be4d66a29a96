"""Write the tiny models in this folder, and what transformers computes with them.

micromamba create -p ENV -c conda-forge transformers=5.17 pytorch-cpu safetensors
ENV/bin/python hf/testdata/generate.py [MODEL...]

With no MODEL it writes them all.
"""

import json
import shutil
import sys
import tempfile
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

DIM, HIDDEN, LAYERS, VOCABULARY = 8, 19, 2, 7
TOKENS = {"vocab_size": VOCABULARY, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
COMMON = TOKENS | {
    "hidden_size": DIM,
    "num_hidden_layers": LAYERS,
    "num_attention_heads": 2,
    "max_position_embeddings": 24,
}
ENCODER = COMMON | {"intermediate_size": HIDDEN}
DECODER = ENCODER | {"num_key_value_heads": 1, "head_dim": 4}
# Two groups of queries, whose heads together are wider than the model.
GROUPED = DECODER | {"num_attention_heads": 4, "num_key_value_heads": 2}
BIASED = DECODER | {"attention_bias": True}
SLIDING = {"sliding_window": 5, "layer_types": ["sliding_attention", "full_attention"]}
GEMMA3_TEXT = DECODER | SLIDING | {"query_pre_attn_scalar": 3}
VISION = {"hidden_size": 2, "intermediate_size": 2, "num_hidden_layers": 1}
VISION |= {"num_attention_heads": 1, "image_size": 2, "patch_size": 2}
GEMMA3 = {"text_config": GEMMA3_TEXT, "vision_config": VISION, "mm_tokens_per_image": 1}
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
    "mpnet": ("MPNetModel", ENCODER | {"max_position_embeddings": 142}, "float16"),
    "mpnet-head": ("MPNetForMaskedLM", ENCODER | {"hidden_act": "prelu"}, "float16"),
    "distilbert": ("DistilBertModel", COMMON | {"hidden_dim": HIDDEN}, "float64"),
    "distilbert-head": ("DistilBertForQuestionAnswering", COMMON | {"hidden_dim": 9}, "float16"),
    "gpt2": ("GPT2Model", COMMON, "float32"),
    "gpt2-head": ("GPT2LMHeadModel", COMMON | {"n_inner": DIM}, "bfloat16"),  # square weights
    "llama": ("LlamaModel", DECODER, "float32"),
    "llama-wide": ("LlamaForCausalLM", DECODER | {"head_dim": 12}, "bfloat16"),
    "llama-biased": ("LlamaForQuestionAnswering", BIASED | {"mlp_bias": True}, "float16"),
    "llama-sharded": ("LlamaForCausalLM", DECODER, "bfloat16"),
    "mistral": ("MistralForCausalLM", GROUPED | {"sliding_window": 5}, "bfloat16"),
    "qwen2": ("Qwen2ForCausalLM", DECODER, "bfloat16"),
    "qwen3": ("Qwen3Model", GROUPED | {"tie_word_embeddings": True}, "bfloat16"),
    "qwen3-vl": ("Qwen3VLModel", QWEN3_VL, "bfloat16"),
    "qwen3-vl-head": ("Qwen3VLForConditionalGeneration", QWEN3_VL, "bfloat16"),
    "qwen3-vl-text": ("Qwen3VLTextModel", DECODER, "bfloat16"),
    "qwen3-5": ("Qwen3_5ForConditionalGeneration", QWEN3_5, "bfloat16"),
    "qwen3-5-text": ("Qwen3_5ForCausalLM", QWEN3_5_TEXT, "bfloat16"),
    "apertus": ("ApertusForCausalLM", DECODER, "bfloat16"),
    "gemma": ("GemmaForCausalLM", BIASED, "bfloat16"),
    "gemma2": ("Gemma2ForCausalLM", DECODER | {"query_pre_attn_scalar": 1}, "bfloat16"),
    "gemma3-text": ("Gemma3ForCausalLM", GEMMA3_TEXT, "bfloat16"),
    "gemma3": ("Gemma3Model", GEMMA3, "bfloat16"),
    "gemma3-head": ("Gemma3ForConditionalGeneration", GEMMA3, "bfloat16"),
    "phi3": ("Phi3ForCausalLM", DECODER, "bfloat16"),
}


ABSENT = "absent"  # as a value in VARIATIONS, it removes the key


def rope(**parameters: object) -> dict[str, object]:
    return {"rope_parameters": {"rope_theta": 50.0} | parameters}


def old_rope(**scaling: object) -> dict[str, object]:
    return {"rope_parameters": ABSENT, "rope_theta": 50.0, "rope_scaling": scaling or None}


ORIGINAL = {"original_max_position_embeddings": 12}
LLAMA3 = ORIGINAL | {"factor": 4.0, "low_freq_factor": 0.4, "high_freq_factor": 1.5}
YARN = ORIGINAL | {"rope_type": "yarn", "factor": 2.0}
FACTORS = {"short_factor": [1.1, 1.7], "long_factor": [2.3, 5.0]}
QWEN_WINDOW = {"use_sliding_window": True, "sliding_window": 4}
FROM_LAYER_1 = {"layer_types": ABSENT, "max_window_layers": 1}

# Changes to the config of a model above, keyed by its folder and then by a title.
VARIATIONS: dict[str, dict[str, dict[str, Any]]] = {
    "bert": {"epsilon": {"layer_norm_eps": 0.1, "position_embedding_type": "absolute"}},
    "roberta": {"padding id": {"pad_token_id": 2}, "default padding id": {"pad_token_id": ABSENT}},
    "distilbert": {"keys that it ignores": {"layer_norm_eps": 0.1, "sinusoidal_pos_embds": True}},
    "gpt2": {
        "unscaled": {"scale_attn_weights": False, "layer_norm_epsilon": 0.1},
        "scaled by layer": {"scale_attn_by_inverse_layer_idx": True},
    },
    "llama-wide": {
        "epsilon, and no rotary keys": {"rms_norm_eps": 0.1, "rope_parameters": ABSENT},
        "tied, with a head that differs": {"tie_word_embeddings": True},
        "old base": old_rope(),
        "linear": rope(rope_type="linear", factor=3.0),
        "old linear": old_rope(type="linear", factor=3.0),
        "dynamic": rope(rope_type="dynamic", factor=3.0),
        "llama3": rope(rope_type="llama3", **LLAMA3),
        "old llama3": old_rope(rope_type="llama3", **LLAMA3),
        "yarn": rope(**YARN),
        "yarn, untruncated": rope(**YARN, beta_fast=1.5, beta_slow=0.2, truncate=False),
        "yarn, mscale": rope(**YARN, mscale=3.0, mscale_all_dim=0.5),
        "old yarn": old_rope(type="yarn", factor=2.0, attention_factor=1.5),
        "yarn, past the positions": rope(**YARN) | {"max_position_embeddings": 12},
    },
    "mistral": {"no window": {"sliding_window": None}, "tanh": {"hidden_act": "tanh"}},
    "qwen2": {
        "window": QWEN_WINDOW | SLIDING,
        "old window": QWEN_WINDOW | FROM_LAYER_1,
        "window turned off": FROM_LAYER_1 | {"sliding_window": 4},
    },
    "qwen3": {"window": QWEN_WINDOW | FROM_LAYER_1},
    "gemma2": {
        "caps": {"attn_logit_softcapping": 0.7, "final_logit_softcapping": 1.5},
        "no caps": {"attn_logit_softcapping": None, "final_logit_softcapping": None},
        "old window": {"layer_types": ABSENT, "sliding_window": 5},
    },
    "gemma3-text": {
        "caps": {"attn_logit_softcapping": 0.7, "final_logit_softcapping": 1.5},
        "bidirectional": {"use_bidirectional_attention": True},
        "two sets": {
            "rope_parameters": {
                "full_attention": {"rope_type": "linear", "factor": 8.0, "rope_theta": 30.0},
                "sliding_attention": {"rope_type": "default", "rope_theta": 5.0},
            }
        },
        "old sets": old_rope(rope_type="linear", factor=8.0)
        | {"rope_local_base_freq": 5.0, "layer_types": ABSENT, "sliding_window_pattern": 2},
    },
    "phi3": {
        "window": {"sliding_window": 5},
        "partial": rope(rope_type="default", partial_rotary_factor=0.5),
        "old partial": old_rope() | {"partial_rotary_factor": 0.5},
        "longrope": ORIGINAL | rope(rope_type="longrope", attention_factor=1.4, **FACTORS),
        "old longrope": ORIGINAL | old_rope(type="su", **ORIGINAL, **FACTORS),
    },
    "apertus": {"no rotary keys": {"rope_parameters": ABSENT}},
}


def whole_outputs(folder: Path) -> dict[str, Tensor]:
    """Return a text, its hidden states, and the logits after each token if the model has a head."""
    options: dict[str, Any] = {"dtype": torch.float32, "attn_implementation": "eager"}
    config = transformers.AutoConfig.from_pretrained(folder)
    model = getattr(transformers, config.architectures[0]).from_pretrained(folder, **options)
    # MPNet's text reaches its last bucket of distances.
    length = 140 if folder.name == "mpnet" else 20
    ids = torch.randint(VOCABULARY, (1, length), generator=torch.Generator().manual_seed(1))
    outputs = {"ids": ids[0].float(), "hidden": model.base_model(ids).last_hidden_state[0]}
    if folder.name in ("gpt2", "qwen3", "gemma3"):  # saved without a head, which is tied
        model = transformers.AutoModelForCausalLM.from_pretrained(folder, **options)
    if hasattr(model, "generate") and not getattr(config, "use_bidirectional_attention", False):
        # Each prefix is a text of its own, since LongRoPE's frequencies depend on the length.
        outputs["logits"] = torch.cat([model(ids[:, : n + 1]).logits[:, -1] for n in range(length)])
    return outputs


def write_variations() -> None:
    outputs: dict[str, Tensor] = {}
    for name, variations in VARIATIONS.items():
        for title, changes in variations.items():
            with tempfile.TemporaryDirectory() as temporary:
                folder = Path(shutil.copytree(HERE / "models" / name, Path(temporary) / name))
                config = json.loads((folder / "config.json").read_text()) | changes
                config = {key: value for key, value in config.items() if value != ABSENT}
                (folder / "config.json").write_text(json.dumps(config))
                found = whole_outputs(folder)
            outputs |= {f"{name}/{title}/{key}": found[key] for key in found if key != "ids"}
    (HERE / "variations.json").write_text(json.dumps(VARIATIONS, indent=1) + "\n")
    save_file(outputs, HERE / "variations.safetensors")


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
    if not folder.name.startswith(("qwen3-vl", "qwen3-5")):
        outputs |= whole_outputs(folder)
    save_file({"x": x} | outputs, folder / "expected.safetensors")


def defaults(model_type: str) -> dict[str, object]:
    """Describe the model of a config that has nothing but its type."""
    config = transformers.AutoConfig.for_model(model_type).get_text_config()
    hidden = [getattr(config, key, None) for key in ("intermediate_size", "hidden_dim", "n_inner")]
    keys = ("hidden_act", "hidden_activation", "activation", "activation_function")
    (activation,) = (getattr(config, key) for key in keys if hasattr(config, key))
    norm_keys = ("rms_norm_eps", "layer_norm_eps", "layer_norm_epsilon")
    epsilons = [getattr(config, key, None) for key in norm_keys]
    heads = config.num_attention_heads
    return {
        "dim": config.hidden_size,
        "hidden": next(filter(None, hidden), 4 * config.hidden_size),
        "layers": config.num_hidden_layers,
        "activation": activation,
        "vocabulary": config.vocab_size,
        "positions": config.max_position_embeddings,
        "heads": heads,
        "keyValueHeads": getattr(config, "num_key_value_heads", heads),
        "headSize": getattr(config, "head_dim", config.hidden_size // heads),
        "window": getattr(config, "sliding_window", None),
        "epsilon": next(filter(None, epsilons), 1e-12),  # DistilBERT has no key for it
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
    write_variations()
    write_defaults()
    write_activations()
