# %% [markdown]
# # Richer words for given parts
#
# From here on, the methods are **ours**. Until [chapter 22](22_tokens.ipynb) they keep the papers' rules: no neural network, and no image from outside the data set. Their ingredients are all known, and we credit them as we go. What is ours is the choice among them, which the controls have guided.
#
# [The controls on the birds](15_xie_results.ipynb#our-controls) left two lessons. The annotated points earn most of the gain of Hierarchical Part Matching (HPM), and the exact borders of the regions earn little. And of the later steps, the one that paid best was to code each descriptor more richly. So we drop GrabCut, the contours, the phrases and most of the groups, and spend the effort on describing what lies near each point. The tool for that is the *Fisher vector*, which this chapter builds from the ground up.
#
# You need [SIFT, pooling and the SVM](09_baseline.ipynb), the Gaussian density, and derivatives.

# %%
import numpy as np
from scipy.special import logsumexp, softmax
from scipy.stats import norm
from skimage.color import lab2rgb

from partwhole.data.toys import BIRD_PARTS
from partwhole.features.fisher import Vocabulary, learn_vocabulary, normalise
from partwhole.features.mirror import mirror_regions
from partwhole.features.multiscale import (
    colour_cells,
    colour_patches,
    root_sift,
    shape_patches,
    to_lab,
)
from partwhole.part_finding.representation import given_pose
from partwhole.plots.style import BLUE, GREY, ORANGE, RED, panels, picture
from partwhole.xie import Specimen, crop_to_box
from partwhole_book.datasets import examples
from partwhole_book.exercises import check
from partwhole_book.experiments.results import Results, gain
from partwhole_book.figures import beyond as draw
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
from partwhole_book.tables.rivals import rivals
from partwhole_book.tables.searches import STEP_TITLES, trial_gain

results = Results()
bird, source = examples.running_bird()
names = list(BIRD_PARTS)

# %% tags=["remove-input"]
pipeline("birds", "fisher")

# %% [markdown]
# ## What a word forgets
#
# Suppose that one visual word stands for "a brown stripe". One sparrow's stripes are a little redder than that word, and another's are a little greyer. {numref}`fig-fisher-miss` draws this with descriptors that are single numbers.

# %% tags=["remove-input"]
line = np.linspace(-3.5, 9.5, 300)
figure, axis = panels(height=2.3)
for centre, word in ((0, "brown stripe"), (6, "red patch")):
    axis.plot(line, norm.pdf(line, centre), color=GREY)
    axis.axvline(centre, ymax=0.8, color=GREY, ls=":")
    axis.text(centre, 0.43, f"the word: {word}", ha="center")
axis.plot([0.5, 1, 1.5], [0.03] * 3, "o", color=RED, label="one sparrow")
axis.plot([-0.5, -1, -1.5], [0.03] * 3, "s", color=BLUE, label="another")
axis.set(xlabel="a descriptor's redness", yticks=[], ylim=(0, 0.5))
axis.spines["left"].set_visible(False)
figure.legend(loc="outside lower center", ncols=2)
show(
    figure,
    "Two words on a line, and three descriptors from each of two made-up birds. All six belong to the same word.",
    name="fig-fisher-miss",
)

# %% [markdown]
# Both birds have three brown stripes and no red patch, so their bags are equal. Yet the picture separates them at a glance. What tells them apart is the *direction in which each misses the word*. Between elephants and motorcycles that detail does not matter. Between two sparrows it is all that there is.
#
# We could add more words, until the two birds fall on different ones. But descriptors have a hundred dimensions or so, and halving the words' spacing in each would take $2^{100}$ times as many. It is far cheaper to keep a few words, and record the misses.
#
# To measure a miss, ask how we would have to move the word to fit this bird better. That is a gradient, so we first need something to differentiate: a likelihood.
#
# ## One word
#
# Let the word be a Gaussian, with a mean $\mu$ and a standard deviation $\sigma$, which were fitted to the stripes of all birds. One region of one bird has the descriptors $x_1$ to $x_M$. Measure each one's miss in deviations, as $z_m = (x_m - \mu) / \sigma$. If we treat the descriptors as independent draws from the word, the logarithm of their likelihood is
#
# $$\Lambda = \sum_m \Bigl(-\ln\sigma - \tfrac12 z_m^2\Bigr) + \text{constant}.$$
#
# Raising $\mu$ changes $z_m$ at the rate $-1/\sigma$, and raising $\sigma$ changes it at the rate $-z_m / \sigma$. By the chain rule,
#
# $$\begin{aligned} \frac{\partial \Lambda}{\partial \mu} &= \frac1\sigma \sum_m z_m, \cr \frac{\partial \Lambda}{\partial \sigma} &= \frac1\sigma \sum_m (z_m^2 - 1). \end{aligned}$$
#
# Think of each descriptor as pulling on the word. It pulls the mean towards itself. It pulls the deviation wider if it lies more than one deviation out, and narrower if it lies within. Our first sparrow has the descriptors 0.5, 1 and 1.5, and the word has $\mu = 0$ and $\sigma = 1$. So the pull on the mean is 3, and that on the deviation is $-0.75 + 0 + 1.25 = 0.5$. The other sparrow gets $-3$ and 0.5, and the two are told apart. We check the calculus by nudging each parameter.

# %%
sparrow = np.array([0.5, 1, 1.5])


def Lambda(mu, sigma):
    return norm.logpdf(sparrow, mu, sigma).sum()


nudge = 1e-6
assert np.isclose((Lambda(nudge, 1) - Lambda(0, 1)) / nudge, 3, atol=1e-4)
assert np.isclose((Lambda(0, 1 + nudge) - Lambda(0, 1)) / nudge, 0.5, atol=1e-4)

# %% [markdown]
# ### A common unit for the pulls
#
# These gradients will be the entries of a vector. The SVM compares two vectors by their inner product, in which large entries count for more than small ones. As they stand, a narrow word would shout down a wide one, through the factor $1 / \sigma$. We want each entry to measure *surprise*: how large is this pull, compared with those that ordinary descriptors give?
#
# For a descriptor that really is drawn from the word, $z$ is a standard Gaussian. Then $z$ has mean 0 and variance 1. And $z^2 - 1$ has mean 0 and variance 2, because the mean of $z^4$ is 3. So one descriptor's two gradients have the variances $1 / \sigma^2$ and $2 / \sigma^2$. Statisticians call the variance of such a gradient the *Fisher information*, and that is where the name comes from. Divide each gradient by the square root of its Fisher information, and the factor $1 / \sigma$ cancels:
#
# $$u = \sum_m z_m, \qquad v = \sum_m \frac{z_m^2 - 1}{\sqrt 2}.$$
#
# The pair $(u, v)$ is the Fisher vector of one word. Both terms have mean zero for ordinary descriptors. So a region that looks like birds in general pulls nowhere, and the vector holds only what is peculiar to this one.
#
# ## Many words
#
# Real descriptors need many words. A *mixture* of $K$ Gaussians has the density
#
# $$p(\mathbf x) = \sum_{k=1}^K \pi_k\, \mathcal N(\mathbf x \mid \boldsymbol\mu_k, \boldsymbol\sigma_k).$$
#
# It draws a descriptor by picking the word $k$ with the probability $\pi_k$, its *prior*, and then drawing from that word's Gaussian $\mathcal N$. Each word has a mean and a deviation along every axis, which make the vectors $\boldsymbol\mu_k$ and $\boldsymbol\sigma_k$. Within a word, the axes are independent. Bayes' rule says which word a descriptor $\mathbf x_m$ probably came from:
#
# $$q_{mk} = \frac{\pi_k\, \mathcal N(\mathbf x_m \mid \boldsymbol\mu_k, \boldsymbol\sigma_k)}{p(\mathbf x_m)}.$$
#
# This posterior is called the word's *responsibility* for the descriptor, or the descriptor's *share* in the word. It is [the soft assignment](#ommer-5) of the first paper, except that each word has its own prior, and its own widths in place of one temperature. The mixture is learned much as a codebook is. Share out the training descriptors by $q_{mk}$, set each word's prior to the fraction that it got, and its mean and deviation to those of what it got. Then repeat. That procedure is called *expectation-maximisation*, or EM.
#
# Now differentiate $\ln p(\mathbf x_m)$ by a parameter of the word $k$. Only one term of the sum depends on it. Write $\mathcal N_k$ for that word's density, and use $\partial \mathcal N_k = \mathcal N_k\, \partial \ln \mathcal N_k$:
#
# $$\partial \ln p = \frac{\pi_k\, \partial \mathcal N_k}{p} = q_{mk}\, \partial \ln \mathcal N_k.$$
#
# That is the gradient for a single word, which we know already, times the share $q_{mk}$. A descriptor pulls only on the words that it belongs to.
#
# The unit changes a little too. If the words overlap little, $q_{mk}$ is near 1 for a fraction $\pi_k$ of all descriptors, and near 0 for the rest. The variance of the gradient is then $\pi_k$ times what it was, and we divide by a further $\sqrt{\pi_k}$. This step is an approximation, and its effect is that rare words count for more. Last, we give each descriptor a weight $a_m$ from 0 to 1, which says how much it belongs to the region. We shall choose those weights [below](18_fisher.ipynb#where-to-pool). In all:
#
# $$\begin{aligned} \mathbf z_{mk} &= (\mathbf x_m - \boldsymbol\mu_k) / \boldsymbol\sigma_k, \cr \mathbf u_k &= \sum_m \frac{a_m\, q_{mk}}{\sqrt{\pi_k}}\, \mathbf z_{mk}, \cr \mathbf v_k &= \sum_m \frac{a_m\, q_{mk}}{\sqrt{2 \pi_k}}\, (\mathbf z_{mk}^2 - 1). \end{aligned}$$
#
# The division and the square act on each axis separately. The region's *Fisher vector* is all the $\mathbf u_k$ and $\mathbf v_k$, end to end. With $D$ axes it has $2 K D$ entries, where a bag has $K$. Here it is for three words in the plane. We compare it with the library's, and with the slope of the mixture's likelihood.

# %%
pi = np.array([0.25, 0.5, 0.25])
mu = np.array([(-4.0, 0), (0, 0), (4, 0)])
sigma = np.array([(0.7, 0.7), (0.8, 0.6), (0.7, 0.7)])


def log_joint(x, mu):
    """ln(prior * density), with a row for each descriptor and a column for each word."""
    return np.log(pi) + norm.logpdf(x[:, None], mu, sigma).sum(axis=2)


def fisher(x, a):
    q = softmax(log_joint(x, mu), axis=1)
    z = (x[:, None] - mu) / sigma
    u = np.einsum("m,mk,mkd->kd", a, q / np.sqrt(pi), z)
    v = np.einsum("m,mk,mkd->kd", a, q / np.sqrt(2 * pi), z**2 - 1)
    return u, v


rng = np.random.default_rng(0)
x = rng.normal(0, 2, (40, 2))
a = rng.random(40)
u, v = fisher(x, a)

plane = Vocabulary(*map(np.float32, ([0, 0], np.eye(2), pi, mu, sigma)))
in_library = plane.pool(plane.assign(np.float32(x), reach=1e3), a[None])
assert np.allclose(np.hstack([u, v]).ravel(), in_library, atol=1e-3)

moved = mu + nudge * np.array([(0, 0), (1, 0), (0, 0)])  # the middle word, across
rise = logsumexp(log_joint(x, moved), axis=1) - logsumexp(log_joint(x, mu), axis=1)
assert np.isclose(a @ rise / nudge * sigma[1, 0] / np.sqrt(pi[1]), u[1, 0], atol=1e-3)


# %% tags=["remove-input"]
from matplotlib.patches import Ellipse


def draw_bag_and_gradients(axes, bag, gradients, limit):
    """The shares of three words in a row, and u and v of the middle one, across and up."""
    axes[0].bar(["left", "middle", "right"], bag, color=GREY)
    axes[0].set(title="the bag", ylim=(0, 1.05))
    labels = ["u across", "u up", "v across", "v up"]
    axes[1].bar(labels, gradients, color=[BLUE, BLUE, ORANGE, ORANGE])
    axes[1].axhline(0, color="black", lw=0.8)
    axes[1].set(title="the middle word's Fisher vector", ylim=(-limit, limit))


def draw_mixture(axis, means, deviations, points):
    """Gaussians in the plane, outlined at one and two deviations, and a region's descriptors."""
    for mean, deviation in zip(means, deviations, strict=True):
        for reach in (1, 2):
            axis.add_patch(
                Ellipse(mean, *(2 * reach * deviation), fill=False, edgecolor="0.7")
            )
    axis.scatter(means[:, 0], means[:, 1], 40, "black", marker="+", zorder=3)
    axis.scatter(points[:, 0], points[:, 1], 9, RED)
    axis.set(aspect="equal", xticks=[], yticks=[])
    axis.spines[:].set(visible=False)


typical = np.random.default_rng(1).normal(size=(40, 2))
typical = (typical - typical.mean(axis=0)) / typical.std(axis=0) * sigma[1]


def gradients_figure(offset, height):
    region = typical * (1, height) + (offset, 0)
    on_means, on_deviations = fisher(region, np.full(40, 1 / 40))
    bag = softmax(log_joint(region, mu), axis=1).mean(axis=0)
    figure, _ = panels(height=4)
    figure.clear()
    axes = figure.subplot_mosaic("pp;bf", width_ratios=[1, 1.6], height_ratios=[1.3, 1])
    draw_mixture(axes["p"], mu, sigma, region)
    axes["p"].set(xlim=(-5.6, 5.6), ylim=(-2.3, 2.3))
    middle = np.r_[on_means[1], on_deviations[1]]
    draw_bag_and_gradients([axes["b"], axes["f"]], bag, middle, limit=1.6)
    return figure


slider(
    gradients_figure,
    "Three words in the plane, outlined at one and two deviations, and a region's 40 descriptors in red. The offset moves them to the right, and the height stretches them upward. Below, what a bag and a Fisher vector make of them, for weights that sum to one.",
    name="fig-fisher-pulls",
    start={"offset": 0.6, "height": 1},
    offset=[-0.6, -0.3, 0, 0.3, 0.6],
    height=[0.5, 1, 1.5],
)

# %% [markdown]
# The plane has two axes, across and up, so the middle word has four pulls: two on its mean ($\mathbf u$), and two on its deviations ($\mathbf v$). Set the offset in {numref}`fig-fisher-pulls` to 0 and the height to 1. The descriptors then have just the middle word's mean and deviations, and all four are about zero. Move them to the right, and "u across" grows in proportion. Move them to the left, and it turns negative. Either way "v across" rises a little, since a wider word would also fit them better. Now flatten or stretch the cloud, and "v up" follows. Through all of this, the bag says only "the middle word".
#
# ## What to describe
#
# A better summary deserves better descriptors. We use two kinds, and give each its own mixture. From here on, a *channel* is such a kind of descriptor, and an image's own layers, such as its red, green and blue, are *planes*.
#
# **Shape** is SIFT of the brightness, in the form called *RootSIFT*: scale the histogram to sum to one, and take the square root of each entry. The reason is the one that we met [for bags](03_discriminants.ipynb#on-real-bags). Without the root, a few strong edges decide every distance. The squares of the roots sum to one, so the result has length one.

# %%
histogram = np.uint8([[64, 16, 16, 4]])

assert np.allclose(root_sift(histogram), [0.8, 0.4, 0.4, 0.2])

# %% [markdown]
# **Colour** needs a descriptor of its own. HPM's OpponentSIFT sees only *changes* of colour, so that a smooth red breast and a smooth blue one can look alike to it. We convert the image to the colour space CIELAB. Its three planes are $L$ from dark to light, $a$ from green to red, and $b$ from blue to yellow. Equal steps in them look about equally large to a person. A patch is cut into 4 by 4 cells, like SIFT's bins, and each cell gives the mean and the deviation of each plane. That makes $16 \times 2 \times 3 = 96$ numbers. We compress their range with a square root that keeps the sign.
#
# Both kinds of patch are 16 pixels wide, and one starts every 4 pixels. We take them from the crop at its full size (336 pixels along the longer side, in the real model), and again after shrinking it to 0.7 and to 0.5 of that. These are the three *scales*. A patch of the shrunken picture covers more of the bird, so it sees a coarser pattern.

# %% tags=["remove-input"]
from matplotlib.patches import Rectangle

from partwhole.plots.style import YELLOW


def draw_patch_sizes(axis, image, centre, sides, title):
    """Squares of these sides around one point."""
    picture(axis, image, title)
    for side in sides:
        row, column = centre - side / 2
        axis.add_patch(
            Rectangle((column, row), side, side, fill=False, edgecolor=YELLOW, lw=1)
        )


frame = crop_to_box(bird)
crop = frame.image
eye = frame.points[names.index("left eye")]
cells = colour_cells(to_lab(crop), [side // 8 for side in crop.shape[:2]])
figure, axes = panels(2, height=3)
draw_patch_sizes(axes[0], crop, eye, 16 / np.array([1, 0.7, 0.5]), "three scales")
picture(axes[1], lab2rgb(cells[..., :3]), "the cells' mean colours, at scale 0.5")
show(
    figure,
    f"Left, the three sizes of patch, around an eye. Right, what the coarsest colour descriptors are made of: each takes 4 by 4 of these cells. {source}",
    name="fig-fisher-scales",
)

# %% [markdown]
# Even the largest square in {numref}`fig-fisher-scales` covers only a small piece of the bird, and the cells on the right keep its colours while they blur its texture. The two channels thus see quite different things.
#
# Half of all birds look left, and a mirror changes every descriptor. We could train on mirrored copies too, at twice the cost. There is a cheaper way. Mirroring a patch only permutes its descriptor's entries, since the left cells trade places with the right ones, and so do SIFT's directions. And of a patch and its mirror image, one gets brighter to the right, on the whole, and the other darker. So we apply the permutation to every descriptor whose patch gets darker to the right. Both then end up the same. The library calls this `turn`.

# %%
row, column = np.array(crop.shape[:2]) // 2
patch = crop[row : row + 16, column : column + 16]


def mirror_changes(turn):
    one, other = (colour_patches(p, [1], turn)[0] for p in (patch, patch[:, ::-1]))
    return abs(one - other).max()


assert mirror_changes(turn=False) > 0.1
assert mirror_changes(turn=True) < 0.02

# %% [markdown]
# One step remains before the mixture. Its words assume independent axes, and the neighbouring entries of a descriptor are far from independent. So we rotate the descriptors onto their *principal axes*, the eigenvectors of their covariance matrix, along which they are uncorrelated. We keep only the axes with the most variance, which shortens the Fisher vector too.
#
# ## Where to pool
#
# HPM's regions were [little better](15_xie_results.ipynb#our-controls) than giving each pixel to the nearest point, if that is within 30 pixels. We go further that way. A descriptor at the place $\mathbf l_m$ belongs to a region by degrees, and its weight falls off as a Gaussian from $p_l$, the location of part number $l$:
#
# $$a_m = \max_{l \in \text{region}} \exp\Bigl(-\frac{\lVert \mathbf l_m - p_l \rVert^2}{2\rho^2}\Bigr)$$
#
# The width $\rho$ is 3% of the box's longer side. With no hard border, a click that is a few pixels off changes the weights only a little. The maximum is there because a region may have two points. [Joining left with right](13_structure.ipynb#what-the-groups-earn) brought most of the groups' gain, so each left part shares a region with its right one, and 15 parts make 12 regions. A hidden part adds nothing.

# %%
regions = mirror_regions(names)
pixels, pose = given_pose(
    Specimen(crop, (0, 0, *crop.shape[:2]), frame.points), regions
)
descriptors, places = shape_patches(crop, scales=[1, 0.7, 0.5], turn=True)

eyes = [names.index("left eye"), names.index("right eye")]
rho = 0.03 * max(crop.shape[:2])
squares = ((places[:, None] - frame.points[eyes]) ** 2).sum(axis=2)
weights = np.nanmax(np.exp(-squares / (2 * rho**2)), axis=1)

assert np.allclose(weights, pose.members(places)[regions.index(eyes)], atol=1e-4)

# %% tags=["remove-input"]
figure, axis = panels(height=4.6)
grey = np.dstack([np.mean(pixels, axis=2) / 255] * 3)
draw.draw_pose(axis, grey, pose)
draw.add_region_key(figure, draw.region_names(regions, names))
show(
    figure,
    f"Our regions are soft spots around the given points. The tint shows the weight of a descriptor whose centre lies there. A hidden part has no spot. {source}",
    name="fig-fisher-regions",
)

# %% [markdown]
# The spots of {numref}`fig-fisher-regions` leave most of the picture out. They see more than it seems, since each descriptor reaches 8 to 16 pixels beyond its centre. And they need no mask, because they never stray far from the bird.
#
# ## Taming repetition
#
# We treated the descriptors as independent, and they are not. A barred wing shows one stripe fifty times, and the sum counts that as fifty pieces of evidence. Let two birds have the vectors $(49, 1)$ and $(49, -1)$. They share the stripe, and disagree on a small mark. The cosine between them is 0.999, so the mark is all but lost.
#
# The cure is the square root once more, this time keeping the sign. The vectors become $(7, 1)$ and $(7, -1)$, with a cosine of 0.96, and the mark counts again: scaled to length one, their squared distance is nearly fifty times what it was. This is called *power normalisation*. We apply it to every entry of a region's Fisher vector $\mathbf f$, and scale the result $\hat{\mathbf f}$ to length one, so that [all regions get equal votes](#scaling-the-supervector):
#
# $$\hat{\mathbf f} \propto \operatorname{sign}(\mathbf f)\, \lvert \mathbf f \rvert^{1/2}$$
#
# Here is the whole chain for the region of the eyes, with a small mixture that is learned from this one picture.

# %%
vocabulary = learn_vocabulary(descriptors, components=8, size=16, seed=0)
(f,) = vocabulary.pool(vocabulary.assign(descriptors), weights[None])

rooted = np.sign(f) * np.sqrt(abs(f))
f_hat = rooted / np.linalg.norm(rooted)
assert np.allclose(f_hat, normalise(f[None]), atol=1e-5)

# %% tags=["remove-input"]
figure, axes = panels(1, 2, height=3.4, sharex=True, sharey=True)
versions = {"before the root": f / np.linalg.norm(f), "after the root": f_hat}
for axis, (title, vector) in zip(axes, versions.items(), strict=True):
    colours = np.where(np.arange(len(f)) % 32 < 16, BLUE, ORANGE)
    axis.vlines(range(len(f)), 0, vector, colours, lw=1.4)
    axis.set_title(title)
axes[1].set_xticks(np.arange(8) * 32 + 15.5, [f"word {k + 1}" for k in range(8)])
show(
    figure,
    f"The Fisher vector of the eyes, scaled to length one, with 8 words and 16 axes. Each word has 16 entries of u (blue) and then 16 of v (orange). {source}",
    name="fig-fisher-root",
)

# %% [markdown]
# In the upper half of {numref}`fig-fisher-root`, the words that the region hardly uses are flat, and a few tall entries hold much of the length. Below, the signs are the same, but the small entries have been given a voice.
#
# The real model has 64 words for each channel, on 64 axes for shape and 48 for colour. One region thus has $2 \cdot 64 \cdot (64 + 48)$ entries, and the 12 regions together have 172,032, four times as many as HPM. To save time, a descriptor ignores the words in which it has almost no share. The vectors are stored as bytes, and go to HPM's SVM with its $C = 10$.
#
# ## What each step adds
#
# These steps come from informal trials on training images, and we scored each row once on the fixed split's test images. A [recorded cross-validation](#own-searches) confirms that each one gains, but we ran that only after the test scores were known. As for HPM, the test birds have their true boxes and points. The first row starts afresh, with one scale, no root and no colour, and is set against HPM. Each later row adds one thing to the row above.

# %% tags=["remove-input"]
plain, root, scales, mirror = (
    f"ours.cub.parts.{step}" for step in ("plain", "root", "scales", "mirror")
)
ablation = {
    f"{STEP_TITLES['plain']}, against HPM": (plain, "xie.gpp40"),
    STEP_TITLES["root"]: (root, plain),
    STEP_TITLES["scales"]: (scales, root),
    STEP_TITLES["mirror"]: (mirror, scales),
    STEP_TITLES["colour"]: ("ours.cub.parts", mirror),
}
table(comparisons(results, ablation, "fixed"))
remake(plain, root, scales, mirror, "ours.cub.parts")

# %% tags=["remove-cell"]
quote(
    accuracy=f"{results.score('ours.cub.parts', 'fixed'):.1f}",
    lead=str(results.gain("ours.cub.parts", "xie.gpp40", "fixed")),
    published=f"{rivals('cub', 'box and points')['accuracy'].max():.2f}",
)


def steps(records):
    return [gain(records, *pair, "fixed") for pair in ablation.values()]


require(lambda records: steps(records)[0].mean < 0, "the first row is behind HPM")
require(
    lambda records: all(step.positive for step in steps(records)[1:]),
    "each later step helps",
)
require(
    lambda records: (
        np.argsort([s.mean for s in steps(records)])[-2:].tolist() == [3, 4]
    ),
    "colour adds the most, and ignoring a mirror the second most",
)
require(
    lambda records: gain(records, "ours.cub.parts", "xie.gpp40", "fixed").positive,
    "the whole method leads HPM",
)
require(
    lambda records: all(
        trial_gain(records["ours.selection.birds"], step, step - 1).positive
        for step in range(1, len(ablation))
    ),
    "each step gains on training images",
)

# %% [markdown]
# The first row is *behind* HPM, which does see changes of colour. So a Fisher vector alone is no magic. Every later step helps, and the two largest owe nothing to Fisher: they are plain colour, and ignoring the mirror. No row gives those two to HPM, so the table does not say how much of our lead is due to the encoding itself.
#
# Together the steps reach **{{ accuracy }}%**. That leads our own HPM by {{ lead }} points, on the same images and with the same annotations. HPM's authors report {{ published }}, which is the best published figure with given points and no network that we were able to check. Others, such as {cite:t}`berg2013poof`, may have published higher ones, whose tables we could not open.
#
# In informal trials on training images, which have no records, we also tried the following, saw no gain, and left them out: wider or overlapping regions; a region for the whole bird; twice as many words; RootSIFT on the opponent channels; turning every bird to look the same way; more weight for the head; and a Gaussian kernel in place of the linear one. The idea of a colour channel is older than those trials, and was first tried on test images, as [the report](report.ipynb) explains.
#
# ## Where it came from, and where it lives today
#
# {cite:t}`jaakkola1998exploiting` proposed to describe an example by the gradient of its likelihood under a model, so that a classifier could use what the model knows. {cite:t}`perronnin2007fisher` applied this to mixtures of visual words, and {cite:t}`perronnin2010improving` added the root and the scaling. RootSIFT is due to {cite:t}`arandjelovic2012three`. {cite:t}`gavves2013fine` argued for Fisher vectors on the parts of birds, and descriptors that ignore a mirror were developed by HPM's first author and his colleagues {cite:p}`xie2017towards`.
#
# Keep only the $\mathbf u_k$, with hard assignments and no deviations, and you have the simpler encoding called VLAD: for each word, the sum of the misses. {cite:t}`arandjelovic2016netvlad` made that into a layer of a network, whose words are learned with the rest, for recognising places. The bilinear pooling of {cite:t}`lin2015bilinear` includes the Fisher vector as a special case.
#
# ## Summary
#
# - A bag records which words occur. A Fisher vector records how the descriptors miss them: it is the gradient of their log-likelihood under a mixture of Gaussians, scaled to a common variance.
# - A signed square root keeps a repeated pattern from swamping the rest.
# - With the points given, a small soft spot around each is region enough.
# - Plain colour is the largest single gain, and ignoring a mirror is the next.
#
# ## Exercises

# %% [markdown]
# :::{exercise} The right mean, and yet unusual
# Take one word in one dimension, with $\mu = 0$ and $\sigma = 1$. A region holds the descriptors $-2$ and $2$, each with weight one. By hand, set `by_hand` to $(u, v)$. Which of the two sees that the region is unusual?
# :::

# %% tags=["answer"]
by_hand = ...

# %% [markdown] tags=["solution"]
# :::{admonition} Solution
# :class: dropdown solution
# The pulls on the mean cancel, so $u = 0$. Each descriptor has $z^2 - 1 = 3$, so $v = 6 / \sqrt 2 \approx 4.24$. Only $v$ sees the wide spread. This could be a black and white wing, where the word expects grey.
# :::

# %% tags=["solution"]
by_hand = (0, 6 / np.sqrt(2))

# %%
check("fisher.wide_region")

# %% [markdown]
# :::{exercise} The pull to expect
# The word is still the standard Gaussian. A species' descriptors have the mean $b$ and the deviation $s$. Derive the expected $(u, v)$ of one of its descriptors, and write it as `expected(b, s)`. Which movements of the bars in {numref}`fig-fisher-pulls` does your formula explain?
# :::


# %% tags=["answer"]
def expected(b, s):
    return ...


# %% [markdown] tags=["solution"]
# :::{admonition} Solution
# :class: dropdown solution
# Here $z = x$, whose mean is $b$. The mean of a square is the variance plus the squared mean, so $v$ has the mean $(s^2 + b^2 - 1) / \sqrt 2$. The term $b^2$ is why "v across" rose in the figure when we only moved the cloud. From $u$ and $v$ you can recover both $b$ and $s$, so the Fisher vector is a description of the region's own Gaussian.
# :::


# %% tags=["solution"]
def expected(b, s):
    return b, (s**2 + b**2 - 1) / np.sqrt(2)


# %%
check("fisher.expected_pull")

# %% [markdown]
# :::{exercise} Would groups help?
# HPM adds groups of parts beside the parts. Write `union(first, second)`, which gives the Fisher vector of the union of two regions from theirs, before any normalisation. No descriptor has a weight in both. Could a linear SVM express anything new with that block?
# :::


# %% tags=["answer"]
def union(first, second):
    return ...


# %% [markdown] tags=["solution"]
# :::{admonition} Solution
# :class: dropdown solution
# The vector is a sum over descriptors, so the union's is the sum of the two. A weight on that sum is the same as adding that weight to both blocks, so the SVM can express nothing new. HPM's groups can, because a maximum is not linear. Nor is the root, which is why we left the normalisation out. The shared block does still change what is *easy to learn*, since it ties the two regions' weights together. That is why we merge left with right.
# :::


# %% tags=["solution"]
def union(first, second):
    return first + second


# %%
check("fisher.groups")

# %% [markdown]
# :::{exercise} Twice the evidence
# Count every descriptor of the eyes twice, by doubling `weights`. By what factor does the normalised vector `f_hat` grow? Set `factor` to your prediction. Then set `doubled` to the new vector, using `vocabulary` and `normalise`.
# :::

# %% tags=["answer"]
factor = ...
doubled = ...

# %% [markdown] tags=["solution"]
# :::{admonition} Solution
# :class: dropdown solution
# The raw vector doubles, and its roots grow by $\sqrt 2$. Scaling to length one then removes that, so nothing changes. This is why we never divided the sums by the number of descriptors. It also has a cost: a region with almost no evidence speaks as loudly as one with plenty.
# :::

# %% tags=["solution"]
factor = 1
doubled = normalise(vocabulary.pool(vocabulary.assign(descriptors), 2 * weights[None]))

# %%
check("fisher.twice")
