"""`bert`: a Hugging Face encoder reads both texts at once, and a linear layer judges its mean output."""

from torch import Tensor, nn
from transformers import AutoConfig, AutoModel

from simtool.features.bert import BertFeatures
from simtool.networks.base import Network
from simtool.words.hub import load_encoder


class Bert(Network):
    def __init__(self, features: BertFeatures) -> None:
        super().__init__()
        self.name, dropout = features.settings.encoder, features.settings.dropout
        dropouts = {"hidden_dropout_prob": dropout, "attention_probs_dropout_prob": dropout}
        config = AutoConfig.for_model(**(features.state["config"] | dropouts))
        self.encoder = AutoModel.from_config(config, trust_remote_code=False).float()
        if hasattr(self.encoder, "pooler"):
            self.encoder.pooler = None
        self.has_segments = getattr(config, "type_vocab_size", 0) > 1
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(config.hidden_size, 1)

    def start(self) -> None:
        pretrained = load_encoder(self.name).state_dict()
        self.encoder.load_state_dict({name: pretrained[name] for name in self.encoder.state_dict()})

    def forward(self, ids: Tensor, segments: Tensor, mask: Tensor) -> Tensor:
        extra = {"token_type_ids": segments} if self.has_segments else {}
        weights = mask.unsqueeze(2).float()  # [B, L, 1]
        # A ready 4-D mask: from a 2-D one, transformers would wait for the GPU to say whether it hides anything.
        hidden = self.encoder(input_ids=ids, attention_mask=((weights - 1) * 1e4).transpose(1, 2).unsqueeze(1), **extra)
        mean = (hidden.last_hidden_state * weights).sum(1) / weights.sum(1)
        return self.output(self.dropout(mean)).squeeze(1)
