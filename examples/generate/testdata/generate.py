"""Train a tiny Llama on one sentence, and write it, its tokenizer and what transformers generates.

It runs in the environment of hf/testdata/generate.py.
"""

from pathlib import Path

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import LlamaConfig, LlamaForCausalLM

HERE = Path(__file__).resolve().parent
SENTENCE = "The cat sat on the mat, and the dog sat on the cat."


def main() -> None:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(vocab_size=24, special_tokens=["</s>"], show_progress=False)
    tokenizer.train_from_iterator([SENTENCE], trainer)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
    config = LlamaConfig(vocab_size=24, num_attention_heads=2, eos_token_id=0, **sizes)

    torch.manual_seed(0)
    model, ids = LlamaForCausalLM(config), torch.tensor([tokenizer.encode(SENTENCE + "</s>").ids])
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(200):
        optimizer.zero_grad()
        model(ids, labels=ids).loss.backward()
        optimizer.step()
    model.eval().save_pretrained(HERE / "model")
    (HERE / "model" / "generation_config.json").unlink()
    tokenizer.save(str(HERE / "model" / "tokenizer.json"), pretty=False)

    prompt = torch.tensor([tokenizer.encode("The cat").ids])
    text = model.generate(prompt, max_new_tokens=40, do_sample=False)[0].tolist()
    (HERE / "expected.txt").write_text(tokenizer.decode(text))


if __name__ == "__main__":
    main()
