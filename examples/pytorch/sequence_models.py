"""Two models whose length varies, and their export to linalg on tensors. Their weights are random."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch_mlir import fx
from transformers import BertConfig, BertModel

MAX_LENGTH = 128
VOCABULARY, WIDTH, HEADS, LAYERS = 256, 64, 4, 2


class Encoder(nn.Module):  # type: ignore[misc, unused-ignore]
    """BERT, from tokens and their mask to hidden states."""

    def __init__(self) -> None:
        super().__init__()
        config = BertConfig(vocab_size=VOCABULARY, hidden_size=WIDTH, num_hidden_layers=LAYERS,
                            num_attention_heads=HEADS, intermediate_size=4 * WIDTH)
        self.bert = BertModel(config, add_pooling_layer=False)
        # torch-mlir finds only the buffers that are persistent.
        for name, buffer in list(self.bert.embeddings.named_buffers(recurse=False)):
            self.bert.embeddings.register_buffer(name, buffer.clone())

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        states: Tensor = self.bert(input_ids=tokens, attention_mask=mask).last_hidden_state
        return states


class DecoderLayer(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH))
        self.join = nn.Linear(WIDTH, WIDTH)
        self.feed = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(),
                                  nn.Linear(4 * WIDTH, WIDTH))

    def forward(self, state: Tensor, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        query, key, value = (part.view(1, 1, HEADS, -1).transpose(1, 2) for part in self.project(state).chunk(3, -1))
        keys, values = torch.cat([keys, key], 2), torch.cat([values, value], 2)
        weights = (query @ keys.transpose(2, 3) * query.shape[-1] ** -0.5).softmax(-1)
        state = state + self.join((weights @ values).transpose(1, 2).reshape(1, 1, WIDTH))
        return state + self.feed(state), keys, values


class DecoderStep(nn.Module):  # type: ignore[misc, unused-ignore]
    """From one token and each layer's keys and values, to scores and caches that are one longer."""

    def __init__(self) -> None:
        super().__init__()
        self.tokens, self.positions = nn.Embedding(VOCABULARY, WIDTH), nn.Embedding(MAX_LENGTH + 1, WIDTH)
        self.layers = nn.ModuleList(DecoderLayer() for _ in range(LAYERS))
        self.score = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, VOCABULARY))

    def forward(self, token: Tensor, keys0: Tensor, values0: Tensor, keys1: Tensor,
                values1: Tensor) -> tuple[Tensor, ...]:
        past = keys0.shape[2]
        state = self.tokens(token) + self.positions(torch.arange(past, past + 1))
        state, keys0, values0 = self.layers[0](state, keys0, values0)
        state, keys1, values1 = self.layers[1](state, keys1, values1)
        return self.score(state), keys0, values0, keys1, values1


def make_sentence(length: int) -> tuple[Tensor, ...]:
    """The last quarter is padding."""
    return torch.randint(VOCABULARY, (1, length)), (torch.arange(length) < length - length // 4).long()[None]


def make_history(length: int) -> tuple[Tensor, ...]:
    caches = (torch.randn(1, HEADS, length, WIDTH // HEADS) for _ in range(2 * LAYERS))
    return torch.randint(VOCABULARY, (1, 1)), *caches


@dataclass(frozen=True)
class Network:
    name: str
    module: nn.Module
    make_inputs: Callable[[int], tuple[Tensor, ...]]
    # For each input, the dimension that is the length.
    axes: list[int | None]

    def export(self, length: int | None = None) -> str:
        """The MLIR for one length, or else for any. Its function is NAME_invoke."""
        varying = torch.export.Dim("length", min=1, max=MAX_LENGTH)
        shapes = None if length else [None if axis is None else {axis: varying} for axis in self.axes]
        program = torch.export.export(self.module, self.make_inputs(length or 7), dynamic_shapes=shapes)
        return str(fx.export_and_import(program, output_type="linalg-on-tensors", func_name=f"{self.name}_invoke"))


def make_networks() -> list[Network]:
    torch.manual_seed(0)
    return [Network("bert", Encoder().eval(), make_sentence, [1, 1]),
            Network("decoder", DecoderStep().eval(), make_history, [None, 2, 2, 2, 2])]
