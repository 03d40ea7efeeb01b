"""The live page: Python that packs a run, and the JavaScript in `web` that trains and draws it."""
