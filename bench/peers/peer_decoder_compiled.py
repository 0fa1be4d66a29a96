"""PyTorch training a decoder whose forward and backward passes torch.compile has compiled."""

import torch
from peer_decoder import serve_decoder
from torch_compiler import prepare_compiler
from torch_decoder import loss_of

if __name__ == "__main__":
    version = prepare_compiler()
    serve_decoder("compiled", torch.compile(loss_of, dynamic=False, fullgraph=True), version)
