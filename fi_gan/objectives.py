"""One forward pass of each generator, and the losses that are its own."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import tensorflow as tf

from face_core.experts import Expert
from face_core.model import Logs
from face_core.replicas import shared
from face_data import augmentation
from face_data.pairs import Pairs
from fi_gan import losses, serving, warp_losses
from fi_gan.networks import FEATURES, Generator
from fi_gan.warp import WarpGenerator
from fi_gan.warp_critics import IdentityHead


class Pass(NamedTuple):
    terms: Logs
    # What the discriminators judge: G's, then the real ones.
    pictures: tuple[tf.Tensor, tf.Tensor]
    features: tuple[tf.Tensor, tf.Tensor]


def paper(g: Generator, expert: Expert | None, batch: Pairs) -> Pass:
    """Eqs. 2 to 5."""
    posed, yaw_degrees, frontal = batch
    x_p, x_g = (serving.pointing_right(pixels, yaw_degrees) for pixels in (posed, frontal))
    # One batch, so that both share their normalisation. L_feature's gradient must reach f_g:
    # against a fixed target the features run away and G collapses to one face.
    f_p, f_g = tf.split(shared(g.encoder, tf.concat([x_p, x_g], 0), training=True), 2)
    f_mapped = g.mapping(f_p, serving.unsigned_radians(yaw_degrees))
    x_s = shared(g.decoder, f_mapped, training=True)
    terms = {
        "pixel": losses.pixel(x_s, x_g),
        "sym": losses.symmetry(x_s),
        "feature": losses.feature(f_mapped, f_g),
    }
    if expert is not None:
        terms["ip"] = losses.identity(shared(expert, x_s), shared(expert, x_g))
    return Pass(terms, (x_s, x_g), (f_mapped, f_g))


def warp(
    g: WarpGenerator,
    expert: Expert | None,
    head: IdentityHead | None,
    plan: Mapping[str, tf.Tensor],
    blurred_share: float,
) -> Pass:
    """Each loss takes the kinds of pair that can answer it."""
    dice = augmentation.Dice(plan["seed"])
    x_p, yaw_degrees, x_g, flow, true_yaw, matched = augmentation.render(plan, dice, blurred_share)
    yaw, synthetic = serving.unsigned_radians(yaw_degrees), flow.shape[0]
    # The target can be held fixed, since normalised features cannot run away.
    f_g = tf.stop_gradient(shared(lambda x: g.encoder(x)[-1], x_g))
    x_s, flows, painted, f_mapped = shared(g.parts, x_p, yaw, training=True)
    terms = {
        "feature": losses.feature(f_mapped, f_g) / FEATURES,
        "flow_smoothness": warp_losses.flow_roughness(flows[-1]),
        "paint_smoothness": warp_losses.paint_roughness(painted),
    }
    if matched:
        terms["pixel"] = warp_losses.pixel(x_s[:matched], x_g[:matched], synthetic)
    if synthetic:
        estimates = [x[:synthetic] for x in flows]
        terms["flow"] = warp_losses.flow(estimates, flow, serving.unsigned_radians(true_yaw))
    if synthetic < x_s.shape[0]:
        terms["sym"] = warp_losses.symmetry(x_s[synthetic:], yaw[synthetic:])
        terms["colour"] = warp_losses.colour(x_s[synthetic:], x_p[synthetic:], yaw[synthetic:])

    fake, real = augmentation.shaken(dice, x_s, x_g)
    if expert is not None and head is not None:
        (*maps, embedding), (*wanted_maps, wanted) = shared(expert, fake), shared(expert, real)
        terms["ip"] = warp_losses.identity(embedding, wanted)
        terms["feature_identity"] = losses.feature(head(f_mapped), warp_losses.unit(wanted))
        if maps and matched > 1:
            pairs = ([x[:matched] for x in layers] for layers in (maps, wanted_maps))
            terms["perceptual"] = warp_losses.perceptual(*pairs)
    return Pass(terms, (fake, real), (f_mapped, f_g))
