# Grokking
# Adding modulo 23. The network memorises its training sums at once, and finds the rule much later.
import numpy as np
import torch
from torch import nn

import mlpviz as mv

torch.manual_seed(0)
P = 23
pairs = torch.combinations(torch.arange(P), with_replacement=True)
train, test = pairs[torch.randperm(len(pairs))].split(220)
embed = nn.EmbeddingBag(P, 32, mode="sum")
model = nn.Sequential(embed, nn.Linear(32, 128, False), nn.ReLU(), nn.Linear(128, P, False))
optimizer = torch.optim.AdamW(model.parameters(), 0.01, betas=(0.9, 0.98), weight_decay=1)


def accuracy(rows):
    return (model(rows).argmax(1) == rows.sum(1) % P).float().mean()


rec = mv.Recorder(unit="step", frames=50)
for step in range(2001):
    rec(
        step, E=embed.weight, accuracy=lambda: accuracy(train), test_accuracy=lambda: accuracy(test)
    )
    optimizer.zero_grad()
    nn.functional.cross_entropy(model(train), train.sum(1) % P).backward()
    optimizer.step()

# The embeddings end on a circle in the plane of their strongest frequency.
E = rec.run.arrays["E"]
wave = max(np.fft.rfft(E[-1], axis=0)[1:], key=np.linalg.norm)
plane = np.linalg.qr(np.column_stack([wave.real, wave.imag])).Q
circle = mv.panels.Points(E @ plane, labels=True, limits="follow", title="The 23 embeddings")
panels = [[circle, mv.panels.Metric("accuracy", clock_scale="log")]]
caption = "Adding modulo 23: it memorises first, and finds the rule much later."
scene = mv.Scene(rec.run, panels=panels, title="Grokking", caption=caption, size="960x540")
scene.save("grokking.gif")
