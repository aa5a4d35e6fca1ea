"""A model for the recipe of Lightning, and a trainer that runs it on CPUs."""

import os

import lightning
import torch
from probe import train

SETTINGS = {
    "accelerator": "cpu",
    "devices": 2,
    "strategy": os.environ["STRATEGY"],
    "max_steps": 1,
    "barebones": True,
}


class Model(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(1, 1)

    def training_step(self, batch, index):
        train()
        return self.layer(batch).sum()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.1)

    def train_dataloader(self):
        return torch.utils.data.DataLoader(torch.ones(2, 1))
