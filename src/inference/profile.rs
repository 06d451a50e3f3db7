//! Profile-likelihood intervals: the values of a quantity that a likelihood-ratio test does not reject.

use super::estimate::{Interval, Limit, Reference, check_level, unlink};
use super::quantity::Quantity;
use super::restricted::{Spring, Surface, WIDTH};
use super::target::Target;
use crate::Result;
use crate::error::ModelError;
use crate::likelihood::Role;
use crate::objective::Order;

/// The accuracy of a limit, in the root of the deviance and so about in standard errors.
const TOLERANCE: f64 = 1e-5;
/// The most that one step multiplies the distance from the estimate by.
const GROWTH: f64 = 3.0;
/// A hump in a profile is searched down to this share of its distance from the estimate.
const HUMP_WIDTH: f64 = 0.02;
const MOST_STEPS: usize = 80;
/// The points of a drawn profile on each side of the estimate.
const CURVE_POINTS: usize = 12;

/// The profile log-likelihood of one quantity.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LikelihoodProfile {
    /// What was profiled.
    pub name: String,
    /// Its estimate.
    pub estimate: f64,
    /// Its profile interval.
    pub interval: Interval,
    /// Values in increasing order, each with the fall of the log-likelihood from its maximum, doubled.
    pub deviances: Vec<(f64, f64)>,
    /// The deviance at the limits of the interval.
    pub cutoff: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct Tracing {
    /// Whether to find the points of a curve that reaches a little beyond the interval.
    pub(crate) drawn: bool,
    /// Whether the quantity is a logarithm that stands in for −∞, and can only rise, in steps of about 1.
    pub(crate) upwards: bool,
}

/// A point on one side of a profile.
#[derive(Clone)]
struct Probe {
    /// How far the quantity is from its estimate.
    distance: f64,
    /// The root of the deviance, which is nearly linear in the distance.
    root: f64,
    /// How far short of its aim the spring stopped.
    slack: f64,
    /// Whether the deviance is falling outwards here, which pushes the spring past its aim.
    falls: bool,
    point: Vec<f64>,
}

struct Side<'s, 'a, 'l> {
    surface: &'s mut Surface<'a, 'l>,
    spring: &'s mut [Spring; 1],
    estimate: f64,
    scale: f64,
    sign: f64,
}

impl Side<'_, '_, '_> {
    fn top(&self) -> Probe {
        Probe {
            distance: 0.0,
            root: 0.0,
            slack: 0.0,
            falls: false,
            point: self.surface.optimum.point.clone(),
        }
    }

    fn probe(&mut self, distance: f64, from: &Probe) -> Result<Probe> {
        // Where the profile has flattened, so has the scale.
        let scale = if from.root > 0.0 { self.scale.max(from.distance / from.root) } else { self.scale };
        (self.spring[0].aim, self.spring[0].width) = (self.estimate + self.sign * distance, WIDTH * scale);
        let (point, value) = self.surface.settle(self.spring, &from.point)?;
        let reached =
            self.sign * (self.spring[0].target.evaluate(&point, Order::Value)?.value - self.estimate);
        let root = (2.0 * (self.surface.top.value - value)).max(0.0).sqrt();
        if value - self.surface.top.value > 1e-6 + 1e3 * f64::EPSILON * self.surface.top.magnitude {
            return Err(ModelError::BetterOptimum { gain: value - self.surface.top.value }.into());
        }
        let slack = distance - reached;
        Ok(Probe {
            distance: reached,
            root,
            slack,
            falls: slack * distance < -1e-3 * self.spring[0].width.powi(2),
            point,
        })
    }

    /// The distance at which the root of the deviance is `critical`, by secants that are kept inside a bracket
    /// once there is one.
    fn limit(&mut self, critical: f64) -> Result<(f64, Limit)> {
        let (mut inner, mut outer, mut last) = (self.top(), None::<Probe>, self.top());
        // A point below the cutoff that lies beyond a hump, which may rise above it, as a ratio's does.
        let mut beyond: Option<Probe> = None;
        let mut aim = self.scale;
        for _ in 0..MOST_STEPS {
            let probe = self.probe(aim, &inner)?;
            let slope = (probe.root - last.root) / (probe.distance - last.distance);
            let secant = probe.distance + (critical - probe.root) / slope;
            if (probe.root - critical).abs() < TOLERANCE {
                return Ok((
                    if secant.is_finite() && slope > 0.0 { secant } else { probe.distance },
                    Limit::Interior,
                ));
            }
            if probe.root < critical && outer.is_none() {
                let is_near = |other: &Probe| other.distance - inner.distance < HUMP_WIDTH * other.distance;
                if (probe.falls || probe.root < inner.root - TOLERANCE) && !inner.falls && !is_near(&probe) {
                    aim = inner.distance.midpoint(probe.distance);
                    beyond = Some(probe);
                    continue;
                }
                beyond = beyond.filter(|beyond| !is_near(beyond) && beyond.distance > probe.distance);
            }
            if probe.root < critical {
                let advance = probe.distance - inner.distance;
                if outer.is_none() && advance < 1e-6 * (aim - inner.distance) {
                    return Ok((probe.distance.max(inner.distance), Limit::Bound));
                }
                if outer.is_none()
                    && advance > inner.distance
                    && (probe.root - inner.root).abs() < 1e-2 * TOLERANCE
                {
                    return Ok((f64::INFINITY, Limit::Unbounded));
                }
                inner = probe.clone();
            } else {
                outer = Some(probe.clone());
            }
            aim = match &outer {
                Some(outer) if secant > inner.distance && secant < outer.distance => secant + probe.slack,
                Some(outer) => inner.distance.midpoint(outer.distance) + inner.slack.min(outer.slack),
                None if secant > inner.distance => secant.min(GROWTH * aim) + probe.slack,
                None => GROWTH * aim,
            };
            if let (None, Some(beyond)) = (&outer, &beyond) {
                aim = aim.min(inner.distance.midpoint(beyond.distance));
            }
            last = probe;
        }
        Err(ModelError::Unsupported {
            what: "a profile that jumps or never settles",
            remedy: "use the bootstrap",
        }
        .into())
    }

    fn curve(&mut self, reach: f64) -> Result<Vec<(f64, f64)>> {
        let (mut last, mut points) = (self.top(), Vec::new());
        for step in (1..=CURVE_POINTS).filter(|_| reach > 0.0) {
            last = self.probe(reach * step as f64 / CURVE_POINTS as f64, &last)?;
            points.push((self.estimate + self.sign * last.distance, last.root.powi(2)));
        }
        Ok(points)
    }
}

impl Surface<'_, '_> {
    pub(crate) fn profile(
        &mut self,
        quantity: &Quantity,
        level: f64,
        Tracing { drawn, upwards }: Tracing,
    ) -> Result<LikelihoodProfile> {
        let critical = Reference::new(None).critical(check_level(level)?);
        let mut target = Target::new(&self.optimum.layout, quantity)?;
        if let Target::Linear { role: Role::Fixed(_) | Role::Vanished, .. } = target {
            return Err(ModelError::Unsupported {
                what: "profiling what is fixed",
                remedy: "leave it free in the model",
            }
            .into());
        }
        let ((estimate, scale), link) = (self.locate(&mut target)?, target.link());
        let scale = if upwards { 1.0 } else { scale };
        let natural = |linked: f64| {
            unlink(link, if upwards && linked <= estimate { f64::NEG_INFINITY } else { linked }).0
        };
        let spring = &mut [Spring { target, aim: estimate, width: scale }];
        let (mut limits, mut deviances) = (Vec::new(), vec![(estimate, 0.0)]);
        for sign in [-1.0, 1.0] {
            let mut side = Side { surface: self, spring, estimate, scale, sign };
            let (distance, limit) =
                if upwards && sign < 0.0 { (0.0, Limit::Bound) } else { side.limit(critical)? };
            limits.push((natural(estimate + sign * distance), limit));
            if drawn {
                deviances.extend(side.curve(match limit {
                    Limit::Interior => 1.3 * distance,
                    Limit::Bound => distance,
                    Limit::Unbounded => 2.0 * critical * scale,
                })?);
            }
        }
        deviances.iter_mut().for_each(|point| point.0 = natural(point.0));
        deviances.sort_by(|a, b| a.0.total_cmp(&b.0));
        let ((lower, lower_limit), (upper, upper_limit)) = (limits[0], limits[1]);
        let interval = Interval { lower, upper, lower_limit, upper_limit, level };
        Ok(LikelihoodProfile {
            name: quantity.label(),
            estimate: natural(estimate),
            interval,
            deviances,
            cutoff: critical * critical,
        })
    }
}
