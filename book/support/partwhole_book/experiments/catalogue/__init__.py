"""Every experiment, in the order in which they run. The commands and the report know them all."""

from partwhole_book.experiments.catalogue import ommer, ours, pretrained, xie

EXPERIMENTS = {
    experiment.name: experiment
    for family in (ommer, xie, ours, pretrained)
    for experiment in family.EXPERIMENTS
}
