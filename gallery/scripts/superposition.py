# Superposition
# Five rare features share two dimensions, and settle 72° apart.
import torch

import mlpviz as mv

torch.manual_seed(0)
W = (0.3 * torch.randn(2, 5)).requires_grad_()
b = torch.zeros(5, requires_grad=True)
optimizer = torch.optim.Adam([W, b], 0.02)
schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, 1000)

rec = mv.Recorder(unit="step", frames=50)
for step in range(1001):
    x = torch.rand(1024, 5) * (torch.rand(1024, 5) < 0.05)
    loss = (torch.relu(x @ W.T @ W + b) - x).square().mean()
    rec(step, loss=loss, W=W.T, overlap=lambda: W.T @ W)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    schedule.step()

panels = [mv.panels.Arrows("W", trail=True, title="Directions"), mv.panels.Image("overlap")]
caption = "Five rare features share two dimensions, and settle 72° apart."
scene = mv.Scene(rec.run, panels=panels, title="Superposition", caption=caption, size="960x540")
scene.save("superposition.gif")
