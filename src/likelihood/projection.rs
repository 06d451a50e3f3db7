//! Another function of a fitted model's parameters, run by the same engine in coordinates of its own.

use super::basis::Basis;
use super::coefficients::{Role, origin};
use super::engine::Engine;
use super::function::{Function, Sink, Terms};
use super::inputs::Inputs;
use super::layout::{Layout, Parameter, PredictorLayout, constant_encoding};
use super::reduce::Sums;
use super::signature::{Argument, Content, Length, Shape, Signature};
use crate::Result;
use crate::data::{self};
use crate::error::ModelError;
use crate::parameters::Constraint;
use crate::real::Real;

/// What an argument of a derived function stands for.
pub(crate) enum Origin {
    Parameter(usize),
    Coefficients(Vec<Role>),
}

pub(crate) struct Projection {
    pub(crate) function: Function,
    pub(crate) layout: Layout,
    /// What takes the function's value to the natural scale.
    pub(crate) link: Constraint,
    /// Each of its coordinates as a combination of the fit's, and a constant.
    coordinates: Vec<(Vec<(usize, f64)>, f64)>,
    chosen_entry: usize,
}

/// The function that gives one entry of its only argument.
struct Entry;

impl Terms for Entry {
    const SIGNATURE: Signature = Signature {
        name: "the prediction",
        arguments: &[Argument {
            name: "parameter",
            content: Content::Parameter(Shape {
                constraint: Constraint::Free,
                length: Length::Scalar,
                intercept: true,
            }),
            per_row: false,
            optional: false,
        }],
        returns_terms: false,
    };

    fn terms<D: Real>(inputs: &Inputs<'_, D>, sink: &mut Sink<D>) {
        sink.extend([inputs.chosen_entry(0)]);
    }
}

impl Projection {
    fn empty(fitted: &Layout, function: Function) -> Self {
        let resolved = fitted.resolved.for_derived(&function.signature);
        let layout = Layout::without_parameters(resolved, Vec::new());
        Self { function, layout, link: Constraint::Free, coordinates: Vec::new(), chosen_entry: 0 }
    }

    /// One entry of a parameter; with `linked`, on the link scale if it has a link of its own.
    pub(crate) fn of_entry(fitted: &Layout, parameter: usize, entry: usize, linked: bool) -> Self {
        let mut projection = Self { chosen_entry: entry, ..Self::empty(fitted, Function::of::<Entry>()) };
        projection.add_parameter(fitted, parameter);
        let constraint = &mut projection.layout.parameters[0].constraint;
        if linked && constraint.is_elementwise() {
            projection.link = std::mem::take(constraint);
        }
        projection
    }

    /// A data argument reads the column that the likelihood's argument of that name reads, unless it `is_set`.
    pub(crate) fn of_function(
        fitted: &Layout,
        function: Function,
        origins: &[Origin],
        is_set: &dyn Fn(&str) -> bool,
    ) -> Result<Self> {
        let mut projection = Self::empty(fitted, function);
        for argument in function.signature.data() {
            let known = fitted.resolved.arguments.iter().position(|name| name == argument.name);
            let levels = known.and_then(|index| fitted.data_levels[index].clone());
            let is_level = matches!(argument.content, Content::Level);
            if is_level && levels.is_none() {
                let names =
                    fitted.resolved.arguments.iter().zip(&fitted.data_levels).filter(|own| own.1.is_some());
                return Err(ModelError::unknown(
                    "`Level` of the likelihood",
                    argument.name,
                    names.map(|own| own.0.as_str()),
                )
                .into());
            }
            let column = known
                .filter(|_| is_level || !is_set(argument.name))
                .map(|index| fitted.resolved.data[index].clone());
            projection.layout.resolved.data.push(column.unwrap_or_else(|| argument.name.to_owned()));
            projection.layout.data_levels.push(levels.filter(|_| is_level));
        }
        for ((argument, shape), origin) in function.signature.parameters().zip(origins) {
            match origin {
                Origin::Parameter(parameter) => projection.add_parameter(fitted, *parameter),
                Origin::Coefficients(roles) => {
                    projection.add_constants(
                        argument.name,
                        roles.iter().map(|role| (role.terms().to_vec(), role.constant())).collect(),
                    );
                }
            }
            let found = projection.layout.parameters.last().map_or(0, |own| own.entries.len());
            match shape.length {
                Length::Scalar if found != 1 => {
                    return Err(
                        ModelError::WrongLength { argument: argument.name, expected: 1, found }.into()
                    );
                }
                Length::Fixed(expected) if found != expected => {
                    return Err(ModelError::WrongLength { argument: argument.name, expected, found }.into());
                }
                _ => {}
            }
        }
        Ok(projection)
    }

    /// The function need not be blind to a shift, so any centring that the likelihood absorbed is undone.
    fn add_parameter(&mut self, fitted: &Layout, parameter: usize) {
        for index in fitted.predictors_of(parameter) {
            let own = &fitted.predictors[index];
            let (first, mut basis) = (self.coordinates.len(), own.basis.clone());
            if fitted.is_vanished(index) {
                basis.shift = f64::NEG_INFINITY;
            } else if fitted.absorptions.iter().any(|absorption| absorption.predictor == index) {
                basis.intercept = true;
                self.coordinates.push((origin(own, -1.0).collect(), 0.0));
            }
            self.coordinates.extend(
                (own.first..own.first + own.basis.width()).map(|coordinate| (vec![(coordinate, 1.0)], 0.0)),
            );
            if own.basis.intercept {
                self.coordinates[first].0.extend(fitted.carried(parameter));
            }
            self.layout.predictors.push(PredictorLayout {
                parameter: self.layout.parameters.len(),
                basis,
                first,
                ..own.clone()
            });
        }
        self.push(fitted.parameters[parameter].clone(), fitted.terms(parameter));
    }

    fn add_constants(&mut self, name: &str, constants: Vec<(Vec<(usize, f64)>, f64)>) {
        let (parameter, entries) = (self.layout.parameters.len(), vec![name.to_owned(); constants.len()]);
        for constant in constants {
            let basis = Basis { intercept: true, ..Basis::default() };
            self.layout.predictors.push(PredictorLayout {
                basis,
                first: self.coordinates.len(),
                ..PredictorLayout::new(name.to_owned(), parameter)
            });
            self.coordinates.push(constant);
        }
        let own = Parameter {
            name: name.to_owned(),
            constraint: Constraint::Free,
            entries,
            encoding: constant_encoding(),
        };
        self.push(own, data::Terms::constant());
    }

    fn push(&mut self, parameter: Parameter, terms: data::Terms) {
        self.layout.parameters.push(parameter);
        self.layout.resolved.terms.push(terms);
        self.layout.dimension = self.coordinates.len();
    }

    /// The table columns that it reads.
    pub(crate) fn columns(&self) -> Vec<&str> {
        let formulas = self.layout.parameters.iter().flat_map(|parameter| parameter.encoding.columns());
        self.layout.resolved.data.iter().map(String::as_str).chain(formulas).collect()
    }

    pub(crate) fn engine(&self) -> Engine<'_> {
        let mut engine = Engine::new(self.function, &self.layout, &[], 0);
        engine.callee.frame.chosen_entry = self.chosen_entry;
        engine
    }

    /// Its coordinates at a point of the fit.
    pub(crate) fn point(&self, fitted: &[f64]) -> Vec<f64> {
        let value = |(terms, constant): &(Vec<(usize, f64)>, f64)| {
            terms.iter().fold(*constant, |sum, term| sum + term.1 * fitted[term.0])
        };
        self.coordinates.iter().map(value).collect()
    }

    /// Slopes in its coordinates as slopes in the fit's, of which one may repeat.
    pub(crate) fn pull_back_slopes(&self, slopes: &[(usize, f64)], pulled: &mut Vec<(usize, f64)>) {
        pulled.clear();
        for &(own, slope) in slopes {
            for &(coordinate, factor) in &self.coordinates[own].0 {
                pulled.push((coordinate, factor * slope));
            }
        }
    }

    /// Derivatives in its coordinates as derivatives in the fit's.
    pub(crate) fn pull_back(&self, own: Sums, dimension: usize) -> Sums {
        let mut gradient = vec![0.0; dimension];
        let mut hessian = vec![0.0; if own.hessian.is_empty() { 0 } else { dimension * dimension }];
        let terms = || {
            self.coordinates
                .iter()
                .enumerate()
                .flat_map(|(index, own)| own.0.iter().map(move |&term| (index, term)))
        };
        for (i, (row, left)) in terms() {
            gradient[row] += left * own.gradient[i];
            for (j, (column, right)) in terms().filter(|_| !own.hessian.is_empty()) {
                hessian[row * dimension + column] +=
                    left * right * own.hessian[i * self.coordinates.len() + j];
            }
        }
        Sums { gradient, hessian, value: if own.failed_row.is_some() { f64::NAN } else { own.value }, ..own }
    }
}
