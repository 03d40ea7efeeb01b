# Flow matching
# The network learns to carry noise onto two moons, while its loss hardly moves.
import torch
from torch import nn

import mlpviz as mv

torch.manual_seed(0)
X = torch.tensor(mv.datasets.load("moons", samples=2000, noise=0.05).X, dtype=torch.float32)
X = (X - X.mean(0)) / X.std(0)
layers = [layer for width in (3, 64, 64) for layer in (nn.Linear(width, 64), nn.SiLU())]
model = nn.Sequential(*layers, nn.Linear(64, 2))
optimizer = torch.optim.Adam(model.parameters(), 0.01)
schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, 3000)
noise = torch.randn(1000, 2)  # The same in every frame, so that each sample can be followed.


def sample(x=noise, steps=40):
    for t in range(steps):
        x = x + model(torch.cat([x, torch.full((len(x), 1), t / steps)], 1)) / steps
    return x


rec = mv.Recorder(unit="step", frames=40)
for step in range(3001):
    start, end, t = torch.randn(256, 2), X[torch.randint(len(X), (256,))], torch.rand(256, 1)
    loss = (model(torch.cat([start.lerp(end, t), t], 1)) - (end - start)).square().mean()
    rec(step, loss=loss, samples=sample)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    schedule.step()

panels = [mv.panels.Points("samples", behind={"data": X}, limits=(-2.3, 2.3, -2.1, 2.1))]
caption = "The network learns to carry noise onto two moons."
scene = mv.Scene(rec.run, panels=panels, title="Flow matching", caption=caption, size="560x600")
scene.save("flow_matching.gif")
