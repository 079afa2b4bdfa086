# %% [markdown]
# # Parts and Wholes
#
# How does a machine recognise a whole from its parts? This book takes two papers that answer by hand-built steps. It explains them from the ground up, runs all 45 of their equations, and repeats their experiments on the real data.

# %% tags=["remove-input"]
from partwhole.ommer.scene import find_base
from partwhole.plots.compositions import draw_curves
from partwhole.plots.regions import draw_regions
from partwhole.plots.style import panels, picture
from partwhole.xie import crop_to_box
from partwhole.xie.outline import Segmenter, outline, part_labels
from partwhole_book.datasets import examples
from partwhole_book.experiments.results import Results, gain
from partwhole_book.figures.xie import draw_parts
from partwhole_book.page import quote, require, show

image, object_source = examples.running_object()
bird, bird_source = examples.running_bird()
frame = crop_to_box(bird)
(regions,) = part_labels(outline(bird), [Segmenter()])
figure, (found, given) = panels(2, height=2.4)
picture(found, image, "parts that are found", fade=0.5)
draw_curves(found, find_base(image).curves, width=2.2)
draw_regions(given, frame.image, regions, "parts that are given")
draw_parts(given, frame.points)
show(
    figure,
    f"Left, the curves that the first method finds. {object_source} Right, the regions that the second grows from given points. {bird_source}",
)

# %% tags=["remove-cell"]
results = Results()
quote(
    hierarchy=f"{results.score('ommer.full', 30):.1f}",
    first_reading=f"{results.gain('ommer.full', 'ommer.first_reading', 30).mean:.1f}",
    leaves=f"{results.gain('ommer.control.leaves', 'ommer.full', 30).mean:.1f}",
    clusters=f"{results.gain('ommer.control.clusters', 'ommer.full', 30).mean:.1f}",
    matching=f"{results.score('xie.gpp40', 'fixed'):.1f}",
    with_points=f"{results.score('ours.cub.parts', 'fixed'):.1f}",
    bare=f"{results.score('ours.cub.nothing', 'fixed'):.1f}",
    objects=f"{results.score('ours.caltech.default', 30):.1f}",
    one_look=f"{results.score('pretrained.cub.nothing.plain', 'fixed'):.1f}",
    guided=f"{results.score('pretrained.cub.nothing', 'fixed'):.1f}",
)
require(
    lambda records: abs(records["ommer.full"].scores(30).mean() - 53.0) <= 2,
    "our compositional hierarchy comes within two points of the paper's",
)
require(
    lambda records: (
        gain(records, "ommer.control.leaves", "ommer.full", 30).positive
        and gain(records, "ommer.control.clusters", "ommer.control.leaves", 30).positive
    ),
    "it does better without its tree, and better still with clusters for curves",
)
require(
    lambda records: abs(records["xie.gpp40"].scores("fixed").mean() - 66.35) <= 2,
    "Hierarchical Part Matching reproduces",
)

# %% [markdown]
# - ***Learning Top-Down Grouping of Compositional Hierarchies for Recognition***, by {cite:t}`ommer`, finds curves and merges them into a tree. It reaches {{ hierarchy }}% on Caltech-101, against the paper's 53.0. That takes our repair of one equation, and [a mixture of the paper's two readings](#trying-the-suspects) that cross-validation chose. The most literal reading scores {{ first_reading }} points less. But [in our controls](#ommer-controls) the same parts score {{ leaves }} points *more* without their tree, and plain clusters of edges {{ clusters }} more.
# - ***Hierarchical Part Matching for Fine-Grained Visual Categorization***, by {cite:t}`xie`, cuts a bird into regions around given points. It reproduces: {{ matching }}% on a re-saved copy of CUB-200-2011, against 66.35. Its table of learned groups does not.
# - **[Our own methods](18_fisher.ipynb)** build on what worked. They name {{ with_points }}% of the birds with the points, and {{ bare }}% from a bare photograph. On Caltech-101 they reach {{ objects }}%.
# - **[A pretrained network](22_tokens.ipynb)**, which brings outside data, names {{ one_look }}% of the bare birds. At the same cost, letting found parts aim it raises that to {{ guided }}%.
#
# | To | Go to |
# |---|---|
# | learn the subject | [the first chapter](00_overview.ipynb). You need linear algebra, basic probability and NumPy. |
# | classify your own photographs | [your own images](17_own_images.ipynb) |
# | judge the reproduction | [the report](report.ipynb), and then [run it yourself](reproduce.md) |
# | teach from it | [the course plan and the notebooks](teaching.md) |
# | borrow the code | [the library reference](library.md) |
#
# ## Why read this today?
#
# Not for the accuracy. If that is all you need, use the network, which [the library offers too](23_closer.ipynb#on-your-own-photographs).
#
# But these methods learn from a few thousand images and nothing else, on a laptop, and you can look at every step. They teach ideas that are still in use: soft assignment, pooling, alignment and calibration. And they show what it takes to turn a paper into a result, for several of the equations are wrong as printed.
