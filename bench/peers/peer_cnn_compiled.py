"""PyTorch training a convolutional network that torch.compile has compiled."""

import torch
from peer_cnn import serve_cnn
from torch_cnn import loss_of
from torch_compiler import prepare_compiler

if __name__ == "__main__":
    version = prepare_compiler()
    serve_cnn(torch.compile(loss_of, dynamic=False, fullgraph=True), version)
