# %% [markdown]
# # Finding the parts
#
# Our good results on the birds have all needed someone to draw a box and click on up to 15 parts, for each bird that it is to name. Anyone who can find a bird's nape could probably look it up in a field guide. This chapter does without that help: first with only a box, and then with a bare photograph.
#
# The *training* birds keep their annotations, and the classifier is the very one of [the last chapter](18_fisher.ipynb). Only the regions of a new bird change, from given to found. Like that chapter's, this method is ours. You also need [kernels and ridge regression](03_discriminants.ipynb#the-kernel-trick).

# %%
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import expit

from partwhole.data.toys import BIRD_PARTS
from partwhole.features.mirror import mirror_regions
from partwhole.features.object_maps import GRID
from partwhole.learning.ridge import fit_regression
from partwhole.part_finding.detector import describe_cells
from partwhole.part_finding.pose import FoundPose, fit_locator, spots
from partwhole.plots.style import BLUE, GREY, RED, panels, picture
from partwhole_book.datasets import examples
from partwhole_book.exercises import check
from partwhole_book.experiments.results import Results, gain
from partwhole_book.figures import beyond as draw
from partwhole_book.figures.xie import draw_specimen
from partwhole_book.page import (
    pipeline,
    quote,
    remake,
    require,
    show,
    slider,
    table,
)
from partwhole_book.tables.comparisons import comparisons

results = Results()
names = list(BIRD_PARTS)
regions = mirror_regions(names)
titles = draw.region_names(regions, names)

# %% tags=["remove-input"]
pipeline(
    "birds",
    "parts",
    "Our method for birds. This chapter builds the marked stage, and the one before it.",
)

# %% tags=["remove-cell"]
quote(
    given=f"{results.score('ours.cub.parts', 'fixed'):.1f}",
    mean_pose=f"{results.score('ours.cub.box.mean_pose', 'fixed'):.1f}",
)

# %% [markdown]
# Could we just guess? Given a box, we could put each part where it lies on average. But birds face both ways, so the average beak is a smear across the top of the box. With that *mean pose*, the accuracy falls from {{ given }}% to {{ mean_pose }}%. To do better we must look at the picture, and learn two functions of it: one that says where the bird is, and one that says where its parts are.
#
# ## One tool: regression on landmarks
#
# Both functions take a vector $\mathbf x$ that describes a picture, and return numbers. We have training pairs $(\mathbf x_i, \mathbf y_i)$, so this is regression. Kernel ridge regression puts a Gaussian bump on every training sample, and solves for the bumps' heights. But the first function will learn from over a hundred thousand small pieces of photographs, and their Gram matrix would not fit in memory.
#
# So we put bumps on only a few of them, picked at random. These are the *landmarks* $\mathbf c_r$, as in [the shortcut for the first posterior](#low-rank-shortcut). (A landmark is a sample, and has nothing to do with the points on a bird.) Each has a height $\mathbf w_r$, with one entry for each output:
#
# $$F(\mathbf x) = \bar{\mathbf y} + \sum_r \mathbf w_r \exp\bigl(-\lVert \mathbf x - \mathbf c_r \rVert^2\bigr)$$
#
# Far from all landmarks, the function returns to the targets' mean $\bar{\mathbf y}$. We scale $\mathbf x$ beforehand, so the bumps need no width of their own.
#
# All the samples still take part in choosing the heights. Let $\mathbf K$ hold the bumps' values, with a row for each sample and a column for each landmark. Stack the heights as the rows of $\mathbf W$, and the targets, less their mean, as the rows of $\mathbf Y$. The errors are then $\mathbf K \mathbf W - \mathbf Y$.
#
# Take one output for now, so that $\mathbf W$ and $\mathbf Y$ are columns. Recall that a kernel is an inner product of lifted samples $\phi(\mathbf x)$. So the sum of bumps is $\mathbf v \cdot \phi(\mathbf x)$, with the weight vector $\mathbf v = \sum_r w_r\, \phi(\mathbf c_r)$, and the ridge $\lambda$ penalises $\lVert \mathbf v \rVert^2$. Multiplied out, that is $\mathbf W^\top \mathbf K_c \mathbf W$, where $\mathbf K_c$ holds the kernel between each two landmarks. We therefore minimise
#
# $$\lVert \mathbf K \mathbf W - \mathbf Y \rVert^2 + \lambda\, \mathbf W^\top \mathbf K_c \mathbf W.$$
#
# Its gradient is $2 \mathbf K^\top (\mathbf K \mathbf W - \mathbf Y) + 2 \lambda \mathbf K_c \mathbf W$. Setting that to zero gives
#
# $$(\mathbf K^\top \mathbf K + \lambda \mathbf K_c)\, \mathbf W = \mathbf K^\top \mathbf Y.$$
#
# The matrix on the left has only a row and a column for each landmark. And it does not depend on the targets. Each further output is just one more column of $\mathbf Y$ and of $\mathbf W$, so a thousand outputs cost little more than one.

# %%
rng = np.random.default_rng(0)
X = rng.uniform(-4, 4, (200, 1)).astype(np.float32)
y = np.sin(1.5 * X) + rng.normal(0, 0.2, X.shape)
F = fit_regression(X, y, scale=np.ones(1), rank=12, ridge=0.1, seed=0)


def bumps(x, landmarks):
    return np.exp(-((x[:, None] - landmarks) ** 2).sum(axis=2, dtype=float))


K = bumps(X, F.landmarks)
K_c = bumps(F.landmarks, F.landmarks)
W = np.linalg.solve(K.T @ K + 0.1 * K_c, K.T @ (y - y.mean()))

# Two landmarks nearly coincide, and the library rounds their large, opposite weights.
assert np.allclose(y.mean() + K @ W, F(X), atol=0.02)


# %% tags=["remove-input"]
def fitted(landmarks):
    curve = fit_regression(X, y, np.ones(1), landmarks, ridge=0.1, seed=0)
    line = np.linspace(-4, 4, 200, dtype=np.float32)[:, None]
    figure, axis = panels(height=2.6)
    axis.scatter(X, y, 6, "0.7", label="samples")
    axis.plot(line, curve(line), color=BLUE, label="the regression")
    axis.plot(curve.landmarks, [-1.7] * landmarks, "^", color=RED, label="landmarks")
    axis.set(xlabel="x", ylabel="y", ylim=(-1.9, 1.9))
    figure.legend(loc="outside lower center", ncols=3)
    return figure


slider(
    fitted,
    "A regression to 200 noisy samples of a wave, with bumps on only a few of them.",
    name="fig-finding-landmarks",
    landmarks=[2, 4, 8, 16, 64],
)

# %% [markdown]
# With few landmarks, the curve in {numref}`fig-finding-landmarks` follows the wave only near a landmark, and is flat elsewhere. Once the landmarks cover the line, more of them change almost nothing. Their number must match the variety of the data, and not its amount.
#
# ## Where is the bird?
#
# Birds come in every colour and shape, so it is hard to say what one looks like. It is easier to say what a *subject* looks like, because photographers leave clues. They focus on the bird, so it is sharp. They keep it away from the edges. And its colours are often rare in the picture, while those of leaves or sky run out to the border.
#
# We cut the photograph into 24 by 24 cells, and measure each cell's mean colour, in [CIELAB](18_fisher.ipynb#what-to-describe). We also measure its *sharpness*, by how much its pixels differ from their neighbours. A Gaussian kernel on these four numbers says how *alike* two cells are, from 0 to 1. From that we get two more clues: how few cells are like this one, and what share of those lies on the picture's border.

# %%
bird, source = examples.running_bird()
cells = describe_cells(bird.image)["cells"]  # a row for each of the 576 cells
sharpness = cells[:, 6]

looks = np.column_stack([cells[:, :3] / (14, 5, 7), sharpness / 1.2])  # L, a, b first
alike = bumps(looks, looks)
rarity = -np.log(alike.mean(axis=1))
on_border = np.pad(np.zeros((GRID - 4, GRID - 4)), 2, constant_values=1).ravel()
away_from_border = 1 - alike @ on_border / alike.sum(axis=1)


# %% tags=["remove-input"]
def draw_cell_map(axis, values, shape, title="", **limits):
    """A grid of values, stretched to the proportions of the photograph that it covers."""
    picture(axis, values, title, extent=(0, shape[1], shape[0], 0), **limits)


clues = {
    "it is sharp": sharpness,
    "few cells are like it": rarity,
    "its like avoid the border": away_from_border,
}
figure, axes = panels(2, 2, height=5)
draw_specimen(axes[0, 0], bird, "the box and the points")
for axis, (title, clue) in zip(axes.flat[1:], clues.items(), strict=True):
    draw_cell_map(axis, clue.reshape(GRID, GRID), np.shape(bird.image), title)
show(
    figure,
    f"Three clues to which cells show the subject. Each runs from its own lowest value (dark) to its highest (bright). {source}",
    name="fig-finding-clues",
)

# %% [markdown]
# Each map in {numref}`fig-finding-clues` is bright on some of the bird, and none is right everywhere. So we let a regression weigh them. Its samples are cells, and its input holds these clues and others of their kind, such as the cell's position and its contrast with its surroundings. Its target is 1 on the bird and 0 off it. We have no true masks, but the annotations give a rough one for nothing: stretch a rubber band around the visible points, fill the shape that it makes, their *convex hull*, thicken that, and cut it back to the box.
#
# A single cell is often ambiguous, so we ask twice. A second regression sees the same clues, and also the first one's answers for the cell's neighbours and for the cells that look like it. A dull wing can thus be claimed for the bird because the head beside it was. We call the two regressions together the *finder*. Its task is known as *salient object detection*.
#
# To turn its map into a box, we keep the cells that lie above some level. They form connected blobs, and we take the strongest. We do this at three levels. A low level gives too large a blob, and a high one loses the tail. So each edge of the box is a weighted sum of the blobs' edges, with weights that least squares fits to the true boxes.
#
# ## Where are its parts?
#
# Now describe the whole box by one vector, and regress from that to the parts. The obvious target is each part's two coordinates. It has a flaw that is worth understanding, because it afflicts every regression whose answer is ambiguous.
#
# Suppose that a silhouette could face either way. The beak is at the left end, $y = -1$, or with the probability $P$ at the right end, $y = +1$. Which single answer $t$ has the least expected squared error? That error is
#
# $$(1 - P)(t + 1)^2 + P (t - 1)^2,$$
#
# and its derivative vanishes at $t = 2P - 1$, which is the mean of $y$. **Least squares answers with the average of the possibilities.** At even odds, it puts the beak in the middle of the body, where it certainly is not.
#
# We cannot stop the averaging, but we can choose targets whose average is useful. Let the target be a *heat map*: a row of cells, with a small spot of brightness at the beak. The average map then has a spot at each end, whose heights are $1 - P$ and $P$. Both guesses survive, with their odds. We try both kinds of target on made-up birds, whose only feature is a noisy hint of which way they face.

# %%
rng = np.random.default_rng(1)
hint = rng.uniform(-2, 2, (2000, 1)).astype(np.float32)
beak = np.where(rng.random(hint.shape) < expit(3 * hint), 1.0, -1.0)
along = np.linspace(-1.6, 1.6, 65)
maps = np.exp(-0.5 * ((along - beak) / 0.15) ** 2)

to_point = fit_regression(hint, beak, np.ones(1), rank=30, ridge=0.1, seed=0)
to_map = fit_regression(hint, maps, np.ones(1), rank=30, ridge=0.1, seed=0)

no_hint = np.zeros((1, 1), np.float32)
assert abs(to_point(no_hint).item()) < 0.15
left, middle, right = to_map(no_hint)[0, [12, 32, 52]]  # at -1, 0 and 1
assert min(left, right) > 0.4 and abs(middle) < 0.01


# %% tags=["remove-input"]
def answers(hint):
    seen = np.float32([[hint]])
    figure, axis = panels(height=2.4)
    axis.fill_between(along, to_map(seen)[0], color=BLUE, label="regression to a map")
    axis.axvline(to_point(seen).item(), color=RED, label="regression to a coordinate")
    axis.set_xticks([-1, 0, 1], ["left end", "the body", "right end"])
    axis.set(xlim=(-1.6, 1.6), ylim=(0, 1.1), ylabel="height of the map")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


slider(
    answers,
    "Where is the beak? Two regressions answer, for a hint that runs from surely left to surely right.",
    name="fig-finding-ambiguity",
    start={"hint": 0.2},
    hint=[-1.5, -0.5, -0.2, 0, 0.2, 0.5, 1.5],
)

# %% [markdown]
# At either end of the slider in {numref}`fig-finding-ambiguity`, the two answers agree. In between, the red line slides across the body, through places where no training bird ever had its beak. The map never leaves the two ends. It only shifts its weight from one to the other.
#
# The real maps have 12 by 12 cells, and cover the box with a margin. There is one for each of the 12 regions, which makes 1,728 outputs of a single regression. A part's spot is a Gaussian whose deviation is a little under one cell, and a hidden part has none. The input is a coarse sketch of the box: a grid of 5 by 5 large SIFT descriptors, faded where the finder sees no bird, with the finder's own map and the box's proportions.
#
# Two details help. We learn from each bird and its mirror image. For a new bird we ask about both, flip the mirror image's maps back, and average. And the finder's boxes err in ways that true boxes do not, so we train the regression to maps twice, once on true boxes and once on found ones. Together with the finder, these make up the *locator*. Its answer, a box and the regions in it, is the bird's *pose*. Here we train a small one, and try it on three birds that it has not seen.

# %%
known, new, new_source = examples.known_and_new_birds(200, 3)
locator = fit_locator(known, regions, seed=0)

photos = [np.asarray(specimen.image) for specimen in new]
chances = [locator.detector.object_map(describe_cells(photo)) for photo in photos]
poses = [locator.locate(photo) for photo in photos]

# %% tags=["remove-input"]
figure, axes = panels(2, 3, height=8)
for (left_axis, right_axis), photo, chance, pose in zip(
    axes, photos, chances, poses, strict=True
):
    grid = chance.reshape(GRID, GRID)
    draw_cell_map(left_axis, grid, photo.shape, vmin=0, vmax=1)
    draw.draw_pose(right_axis, photo, pose)
axes[0, 0].set_title("the finder's map")
axes[0, 1].set_title("the box and the regions")
draw.add_region_key(figure, titles)
show(
    figure,
    f"Three new birds, taken at random. Left, where the finder sees a bird, from 0 (dark) to 1 (bright). Right, the box and the regions, found from the pixels alone. This locator learned from only {len(known)} birds. {new_source}",
    name="fig-finding-poses",
)

# %% [markdown]
# In {numref}`fig-finding-poses`, check first that the bright blob covers the bird, and then that the beak (2) and the tail (11) lie at the right ends. With so few training birds, some may not. The locator of our results learned from about 6,000. {numref}`fig-finding-maps` shows the maps behind the second bird's regions.

# %% tags=["remove-input"]
true_maps = spots(new[1].points, poses[1].box, regions)
figure, axes = panels(3, 2, height=4.4)
for (above, beneath), title in zip(axes.T, ("beak", "belly", "tail"), strict=True):
    region = titles.index(title)
    picture(above, true_maps[region], f"true: {title}", vmin=0, vmax=1)
    picture(beneath, poses[1].maps[region], f"found: {title}", vmin=0, vmax=1)
figure.colorbar(axes[0, 0].images[0], ax=axes, shrink=0.6, label="height of the map")
show(
    figure,
    f"Three of the second bird's maps, over its found box. Above, the targets that its true points would give. Below, the regression's answers. {new_source}",
    name="fig-finding-maps",
)

# %% [markdown]
# Where the regression is in doubt, its map is lower and wider than the target, since it is an average over the places where the part might be. We could now take its peak as the part's location, and go on as in the last chapter. But that would throw away the doubt that we took such care to keep. Instead the map $h$ itself becomes the region. A descriptor at the place $\mathbf l_m$ gets the weight
#
# $$a_m = \Bigl(\frac{h(\mathbf l_m)}{\max h}\Bigr)^4.$$
#
# The map is interpolated between its cells, and negative values count as zero. Dividing by the maximum gives even a faint map a region. The fourth power narrows the spots, which we drew wide to make them easy to learn. It also favours the likelier of two guesses: a second spot of 0.8 times the height keeps a weight of 0.41, and one of half the height only 0.06. So a confident map gives a tight region, and a doubtful one a wide or a double region.

# %%
box = np.array([0, 0, 100, 100])
either = np.array([(24, 14), (24, 86)])  # two places for one part
first, second = (spots(place[None], box, [[0]]) for place in either)

doubtful = FoundPose(box, 0.5 * first + 0.4 * second)
assert np.allclose(doubtful.members(either), [1, 0.8**4], atol=0.05)

# %% [markdown]
# ## Results
#
# All the rows are on the fixed split, and their SVMs learned from the training birds' true points. A leak would be easy here, since the test birds' annotations lie in the same files. So one of the library's tests replaces them with wrong ones, and requires that the predictions which should not use them stay the same.
#
# Each row of the first table measures one piece of the method. In the upper row the box is given, and the control uses the mean pose. In the lower row nothing is given, and the control takes the whole picture as the box.

# %% tags=["remove-input"]
pieces = {
    "finding the parts": (
        "ours.cub.box",
        "ours.cub.box.mean_pose",
    ),
    "finding the box": (
        "ours.cub.nothing",
        "ours.cub.nothing.no_finder",
    ),
}
table(comparisons(results, pieces, "fixed"))
remake(*(name for pair in pieces.values() for name in pair))

# %% tags=["remove-cell"]
require(
    lambda records: all(
        gain(records, *two, "fixed").mean > 10 for two in pieces.values()
    ),
    "both the finder and the maps are worth over ten points",
)
require(
    lambda records: (
        gain(records, "ours.cub.parts", "ours.cub.box", "fixed").positive
        and gain(records, "ours.cub.box", "ours.cub.nothing", "fixed").positive
    ),
    "each annotation that is withheld costs accuracy",
)
require(
    lambda records: gain(records, "ours.cub.nothing", "xie.gpp40", "fixed").mean > -1,
    "a bare photograph does as well as HPM with all its annotations",
)
quote(
    with_box=f"{results.score('ours.cub.box', 'fixed'):.1f}",
    bare=f"{results.score('ours.cub.nothing', 'fixed'):.1f}",
    hpm=f"{results.score('xie.gpp40', 'fixed'):.1f}",
    over_hpm=str(results.gain("ours.cub.nothing", "xie.gpp40", "fixed")),
)

# %% [markdown]
# Both pieces are needed. The box seems to matter more, probably because everything later is measured by the box: the sketch that the maps are read from, and the size at which the descriptors are taken. But that row may overstate the finder's worth, since its control uses the regression for true boxes, which was not trained on whole pictures.
#
# Here is the complete method, with less and less help.

# %% tags=["remove-input"]
settings = {
    "a box and points": "ours.cub.parts",
    "a box": "ours.cub.box",
    "nothing": "ours.cub.nothing",
}
lines = {
    "given with a test image": list(settings),
    "accuracy": [f"{results.score(name, 'fixed'):.2f}" for name in settings.values()],
}
table(pd.DataFrame(lines), index=False)
remake(*settings.values())

# %% [markdown]
# Each annotation that we withhold costs some points. Yet from a bare photograph we name {{ bare }}% of the birds, where our HPM names {{ hpm }}% with a box and all the points, a difference of {{ over_hpm }}. So it does about as well, with no help at all.
#
# The finder runs whether or not a box is given, since its map is part of the sketch, so the last two rows do almost the same work. [Chapter 23](23_closer.ipynb) times it beside the other methods.
#
# ### Against published methods
#
# We could not open the tables of any method without a network that is given only the box of a test bird, such as those of {cite:t}`goering2014nonparametric`, {cite:t}`chai2013symbiotic` and {cite:t}`gavves2013fine`, so we print none of their figures. {cite:t}`branson2014improved` sum up the methods before theirs as reaching 55 to 65%, where we have {{ with_box }} with a box. For bare photographs we found no figure that we could check. So we claim no record. Pretrained networks, for their part, do far better than we do: one reaches 87.6% with no box or part at all {cite:p}`network`, and [we shall try one ourselves](22_tokens.ipynb).
#
# ### What is still lost?
#
# Once the predictions are made, we may consult the true annotations. We sort the test birds by how far the peak of the crown's map lies from the true crown. Birds whose head is hard to find may also be hard to name, so we compare with what the true points achieve *on the same birds*.

# %% tags=["remove-input"]
EDGES = [0, 0.04, 0.08, 0.16, 0.32, np.inf]


def by_error(records):
    """For each bin of the crown's error: its share of birds, and both accuracies."""
    errors = records["ours.cub.nothing"]["errors"][:, titles.index("crown")]
    bins = np.array(
        [(low <= errors) & (errors < high) for low, high in pairwise(EDGES)]
    )
    accuracies = []
    for name in ("ours.cub.parts", "ours.cub.nothing"):
        (predicted,) = records[name]["predicted"]
        correct = (predicted == records[name]["labels"])[predicted >= 0]
        accuracies.append(100 * (bins & correct).sum(axis=1) / bins.sum(axis=1))
    return bins.sum(axis=1) / bins.sum(), *accuracies


shares, with_points, without = by_error(results.ours)
ranges = ["under 4", "4 to 8", "8 to 16", "16 to 32", "more"]
ticks = [f"{text}\n({s:.0%} of birds)" for text, s in zip(ranges, shares, strict=True)]
figure, axis = panels(height=3)
axis.plot(ticks, with_points, "s--", color=GREY, label="with the true points")
axis.plot(ticks, without, "o-", color=BLUE, label="from the bare photograph")
axis.set(ylabel="named right, per cent", ylim=(0, 100))
axis.set_xlabel("error of the found crown, in per cent of the box's longer side")
axis.legend(loc="lower left")
show(
    figure,
    "Accuracy on the test birds of CUB-200-2011 whose crown is visible, by how far off the found crown is.",
    name="fig-finding-errors",
)


# %% tags=["remove-cell"]
def missed_share_of_loss(records):
    share, helped, alone = by_error(records)
    loss = share * (helped - alone)
    return loss[2:].sum() / loss.sum()


quote(
    near_gap=f"{with_points[0] - without[0]:.0f}",
    missed=f"{100 * shares[2:].sum():.0f}",
    missed_loss=f"{100 * missed_share_of_loss(results.ours):.0f}",
    boxed=f"{100 * (results.ours['ours.cub.nothing']['overlaps'] > 0.5).mean():.0f}",
)
require(
    lambda records: (
        missed_share_of_loss(records) > 0.5 > by_error(records)[0][2:].sum()
    ),
    "a minority of birds with a missed head bring most of the loss",
)

# %% [markdown]
# On the left of {numref}`fig-finding-errors`, where the crown is found, a bare photograph comes within {{ near_gap }} points of the annotations. To the right, the blue curve plunges, while the grey one falls far less. So those birds could have been named, had their parts been found. The {{ missed }}% of birds whose crown is off by more than 8% of the box account for {{ missed_loss }}% of the loss. As for the found box, its intersection with the true one is more than half of their union for {{ boxed }}% of the test birds.
#
# In informal trials on training images, which have no records, we also tried to copy the points from the most similar training birds, to use each map's peak in place of the map, to weight a region by how visible it seems, and to train the SVM on found regions. None did better.
#
# ## On your own birds
#
# ```bash
# partwhole train beyond birds --annotations marks.json --out birds.model
# partwhole predict birds.model new.jpg --explain why
# ```
#
# Training takes the same [annotations](annotations.md) as HPM. `predict` needs none, but uses a box or points if `--annotations` gives them. The finder expects one main subject, and learns from your photographs what that looks like. In Python, this is `partwhole.models.PartFindingClassifier`.
#
# ## Where it came from, and where it lives today
#
# The birds' parts have been found in many ways. {cite:t}`chai2013symbiotic` fit a detector with movable parts. {cite:t}`goering2014nonparametric` copy the points from training birds of a similar shape, and {cite:t}`gavves2013fine` align birds by their outlines. Our regression is a smooth relative of the copying, since it too answers with a weighted sum of the training birds' maps.
#
# Regressing to a heat map for each keypoint is how networks commonly find the joints of a human body. {cite:t}`xiao2018simple` give a plain example. The network replaces our sketch and our kernel, and the target is the same.
#
# ## Summary
#
# - Bumps on a few landmarks let a kernel regression learn from very many samples, and give very many outputs.
# - Boxes and points on the training birds are enough to learn both where a bird is and where its parts are.
# - Least squares averages the possible answers. Regress to maps, and not to coordinates, so that the average still makes sense.
# - Most of the remaining gap to the true points comes from the birds whose head is missed.
#
# ## Exercises

# %% [markdown]
# :::{exercise} Three to one
# The beak lies in column 10 with the probability 0.75, and otherwise in column 90. By hand, set `column` to the best answer of a regression to coordinates. Then set `lesser` to the weight $a_m$ at column 90 under the best regression to maps. The two spots do not overlap.
# :::

# %% tags=["answer"]
column = ...
lesser = ...

# %% [markdown] tags=["solution"]
# :::{admonition} Solution
# :class: dropdown solution
# The best coordinate is the mean, $0.75 \cdot 10 + 0.25 \cdot 90 = 30$, which is 20 columns from the nearest real beak. The best map has spots of heights 0.75 and 0.25. Their ratio is $1/3$, and its fourth power is $1/81$. At these odds the region has all but settled on the likelier place.
# :::

# %% tags=["solution"]
column = 0.75 * 10 + 0.25 * 90
lesser = (0.25 / 0.75) ** 4

# %%
check("finding.three_to_one")

# %% [markdown]
# :::{exercise} How much the power narrows
# A found map is a single Gaussian spot of deviation $s$. Show that its $n$-th power is a Gaussian too, and write `narrowed(s, n)`, the new deviation. Our spots have $s$ at about 9% of the box. For our $n = 4$, how does the result compare with the width $\rho$ of a given point's region, which is 3%?
# :::


# %% tags=["answer"]
def narrowed(s, n):
    return ...


# %% [markdown] tags=["solution"]
# :::{admonition} Solution
# :class: dropdown solution
# The power multiplies the exponent $-r^2 / 2 s^2$ by $n$, which is the same as dividing $s$ by $\sqrt n$. The fourth power halves the width, to about 4.5% of the box. So even a perfectly found region is somewhat wider than a given one, which allows for small errors.
# :::


# %% tags=["solution"]
def narrowed(s, n):
    return s / np.sqrt(n)


# %%
check("finding.narrowing")

# %% [markdown]
# :::{exercise} The hardest part
# Which region is hardest to find, given the box? Guess first. The answer cell has the distance from each map's peak to the true point, with a row for each test bird and a column for each of `titles`. It is NaN where the part is hidden. Set `hardest` to the region with the largest median, by its name or its index.
# :::

# %% tags=["answer"]
misses = results.ours["ours.cub.box"]["errors"].astype(float)
hardest = ...

# %% [markdown] tags=["solution"]
# :::{admonition} Solution
# :class: dropdown solution
# Use a median that skips the NaNs. The parts of the head are compact, and are found best. The hardest are long or broad ones, on which there is no one right place to click. A miss there may also matter less, since the next patch of feathers looks much the same.
# :::

# %% tags=["solution"]
medians = np.nanmedian(misses, axis=0)
hardest = titles[medians.argmax()]
print(", ".join(f"{titles[k]} {medians[k]:.0%}" for k in medians.argsort()))

# %%
check("finding.hardest_part")

# %% [markdown]
# :::{exercise} A bird unlike any other
# All the made-up birds had hints between $-2$ and 2. What will `to_map` answer for a hint of 10, which says "right" more strongly than any of them? Set `prediction` to "one spot", "two spots" or "no spot". Then set `far_out` to the map.
# :::

# %% tags=["answer"]
prediction = ...
far_out = ...

# %% [markdown] tags=["solution"]
# :::{admonition} Solution
# :class: dropdown solution
# Two spots, of about equal height. Every bump has died away so far from the landmarks, and what remains is $\bar{\mathbf y}$, the mean of the training maps. A Gaussian kernel does not extrapolate. For real birds this is a gentle way to fail: a pose unlike any in training gets the mean pose.
# :::

# %% tags=["solution"]
prediction = "two spots"
far_out = to_map(np.float32([[10]]))

# %%
check("finding.far_from_training")
