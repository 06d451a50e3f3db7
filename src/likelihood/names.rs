//! The names of a layout's coefficients and parameters, and what a user's name stands for.

use super::coefficients::{CoefficientMap, Role};
use super::layout::{Layout, Place};
use crate::Result;
use crate::error::ModelError;
use crate::parameters::Constraint;

impl Layout {
    /// Every coefficient, in the order in which they are reported.
    pub(crate) fn places(&self) -> impl Iterator<Item = Place> + Clone {
        let columns =
            |(predictor, own)| (0..self.columns(own).len()).map(move |column| Place { predictor, column });
        self.predictors.iter().enumerate().flat_map(columns)
    }

    /// Where a coefficient comes in [`Layout::places`].
    pub(crate) fn position(&self, place: Place) -> usize {
        self.predictors[..place.predictor].iter().map(|own| self.columns(own).len()).sum::<usize>()
            + place.column
    }

    pub(crate) fn name(&self, place: Place) -> String {
        let predictor = &self.predictors[place.predictor];
        match predictor.bare {
            true => predictor.name.clone(),
            false => [&predictor.name, ":", &self.columns(predictor)[place.column]].concat(),
        }
    }

    pub(crate) fn constraint(&self, place: Place) -> Constraint {
        self.parameters[self.predictors[place.predictor].parameter].constraint
    }

    pub(crate) fn is_intercept(&self, place: Place) -> bool {
        place.column == 0
            && self.parameters[self.predictors[place.predictor].parameter].encoding.has_intercept()
    }

    pub(crate) fn find(&self, name: &str) -> Result<Place> {
        self.places().find(|&place| self.name(place) == name).ok_or_else(|| {
            let known: Vec<String> = self.places().map(|place| self.name(place)).collect();
            ModelError::unknown("coefficient", name, known.iter().map(String::as_str)).into()
        })
    }

    /// The role of a coefficient, unless it is omitted.
    pub(crate) fn estimable(&self, name: &str) -> Result<Role> {
        match CoefficientMap::new(self).roles.swap_remove(self.position(self.find(name)?)) {
            Role::Omitted => Err(ModelError::Omitted { name: name.to_owned() }.into()),
            role => Ok(role),
        }
    }

    /// The parameter that has an entry of this name, and the entry's position in it.
    pub(crate) fn entry(&self, name: &str) -> Option<(usize, usize)> {
        let position = |(index, own): (usize, &super::layout::Parameter)| {
            Some((index, own.entries.iter().position(|entry| entry == name)?))
        };
        self.parameters.iter().enumerate().find_map(position)
    }

    /// The predictor of an entry and its link, if it has them to itself.
    pub(crate) fn own_predictor(&self, parameter: usize, entry: usize) -> Option<(usize, Constraint)> {
        let link = Some(self.parameters[parameter].constraint)
            .filter(|&own| own != Constraint::Ordered)
            .unwrap_or_default();
        link.is_elementwise().then(|| (self.predictors_of(parameter).start + entry, link))
    }

    /// The one coefficient of a constant entry, and its link.
    pub(crate) fn constant_entry(&self, parameter: usize, entry: usize) -> Option<(Role, Constraint)> {
        let (predictor, link) = self.own_predictor(parameter, entry).filter(|own| self.is_uniform(own.0))?;
        Some((
            CoefficientMap::new(self).roles.swap_remove(self.position(Place { predictor, column: 0 })),
            link,
        ))
    }

    /// The predictor of the entry `name` with the link of `value`, if there is such an entry.
    pub(crate) fn linked(&self, name: &str, value: f64) -> Result<Option<(usize, f64)>> {
        let Some((predictor, link)) =
            self.entry(name).and_then(|(parameter, entry)| self.own_predictor(parameter, entry))
        else {
            return Ok(None);
        };
        let outside =
            || ModelError::InvalidValue { name: name.to_owned(), value, expected: link.to_string() };
        Ok(Some((predictor, link.linked(value).ok_or_else(outside)?)))
    }

    /// The coefficients that giving `value` to `name` sets: a parameter on its natural scale, which then has
    /// no slopes, or one coefficient on the link scale.
    pub(crate) fn assignments(&self, name: &str, value: f64) -> Result<Vec<(Place, f64)>> {
        if let Some((predictor, linked)) = self.linked(name, value)?
            && self.parameters[self.predictors[predictor].parameter].encoding.has_intercept()
        {
            let own = self.places().filter(|place| place.predictor == predictor);
            return Ok(own.map(|place| (place, if place.column == 0 { linked } else { 0.0 })).collect());
        }
        if self.entry(name).is_some() && self.find(name).is_err() {
            let (what, remedy) = (
                "fixing an entry of a simplex, a matrix or a predictor with no intercept",
                "fix its coefficients",
            );
            return Err(ModelError::Unsupported { what, remedy }.into());
        }
        let place = self.find(name)?;
        let (lower, upper) = self.constraint(place).bounds();
        if !(value.is_finite() && (lower..=upper).contains(&value)) {
            let expected =
                if value.is_finite() { self.constraint(place) } else { Constraint::Free }.to_string();
            return Err(ModelError::InvalidValue { name: name.to_owned(), value, expected }.into());
        }
        Ok(vec![(place, value)])
    }
}
