"""Write a tiny BERT with its tokenizer, and the embeddings that transformers gives with them.

It runs in the environment of hf/testdata/generate.py.
"""

import json
import string
from pathlib import Path

import torch
from transformers import BertConfig, BertModel, BertTokenizer

HERE = Path(__file__).resolve().parent
SENTENCES = [
    "The cat sat on the mat.",
    "Cats aren't sitting at the CAFÉ, are they?",
    "A 猫 costs $12\tor more…",
    "",
]
WORDS = ["the", "cat", "sat", "on", "mat", "are", "sit", "##ting", "cafe", "猫", "or"]


def main() -> None:
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, *".,?'$1"]
    tokens += [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase]
    tokenizer = BertTokenizer(vocab={token: i for i, token in enumerate(tokens)})
    sizes = {"hidden_size": 8, "intermediate_size": 16, "max_position_embeddings": 32}
    config = BertConfig(vocab_size=len(tokens), num_hidden_layers=2, num_attention_heads=2, **sizes)
    torch.manual_seed(0)
    model = BertModel(config, add_pooling_layer=False).eval().requires_grad_(False)
    for parameter in model.parameters():
        parameter.normal_(std=0.5)
    model.save_pretrained(HERE / "model")
    tokenizer.backend_tokenizer.save(str(HERE / "model" / "tokenizer.json"), pretty=False)

    batch = tokenizer(SENTENCES, padding=True, return_tensors="pt")
    sums = (model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1)
    expected = {"sentences": SENTENCES, "embeddings": torch.nn.functional.normalize(sums).tolist()}
    (HERE / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main()
