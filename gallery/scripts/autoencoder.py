# An autoencoder
# Each digit is squeezed into two numbers and rebuilt from them. The labels only colour the points.
import torch
from torch import nn

import mlpviz as mv

torch.manual_seed(0)
digits = mv.datasets.load("digits")
X = torch.tensor(digits.X / digits.X.max(), dtype=torch.float32)
encode = nn.Sequential(nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, 2))
model = nn.Sequential(encode, nn.Linear(2, 64), nn.Tanh(), nn.Linear(64, 64))
optimizer = torch.optim.Adam(model.parameters(), 0.01)

rec = mv.Recorder(unit="step", frames=30)
for step in range(2001):
    batch = X[torch.randint(len(X), (128,))]
    loss = (model(batch) - batch).square().mean()
    rec(step, loss=loss, code=lambda: encode(X), out=lambda: model(X[:10]))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()

code = mv.panels.Points("code", color=digits.y, limits="follow", title="Two numbers for each digit")
rebuilt = mv.panels.Image("out", tile=(8, 8), reference={"in": X[:10]}, title="Ten digits, rebuilt")
caption = "Each digit is squeezed into two numbers. The labels only colour the points."
scene = mv.Scene(rec.run, panels=[code, rebuilt], title="An autoencoder", caption=caption)
scene.restyled(size="960x540").save("autoencoder.gif")
