"""Small runs, built by hand."""

import numpy as np

import mlpviz as mv
from mlpviz.run.metrics import Metrics, measure
from mlpviz.run.snapshot import SampledSnapshot, SampleSites


def sampled(run):
    """The same run as it is recorded for a model whose weights are not known."""
    sites = SampleSites.of(run.data)

    def capture(network):
        def probe(X, with_hidden):
            return network.outputs(X), network.forward(X).sums[:-1]

        return SampledSnapshot.capture(probe, sites, network.activations[:-1])

    snapshots = [capture(network) for network in run.networks]
    return mv.Run(run.data, run.epochs, snapshots, run.metrics, run.settings, run.stopped)


def single_neuron(bias):
    """Gives the second class where x1 > -bias."""
    return mv.Network([[[1.0], [0.0]]], [[bias]], ["sigmoid"])


def with_losses(train, test):
    """A run whose curves are these, one reading for each epoch."""
    pets, network = mv.datasets.load("pets"), single_neuron(0)
    reading = measure([network.outputs(part.X) for part in pets.parts], pets)
    series = {name: np.full(len(train), value) for name, value in reading.items()}
    metrics = Metrics(range(len(train)), series | {"loss": train, "test_loss": test})
    return mv.Run(pets, [0, len(train) - 1], [network] * 2, metrics)
