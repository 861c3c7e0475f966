//! What does not work across ranks.

use jostle::{Body, ErrorKind, Model, Settings};

use crate::Error;

/// Refuses the first feature that is used.
fn refuse<const N: usize>(within: &dyn std::fmt::Display, features: [(bool, &str, &str); N]) -> Result<(), Error> {
    features.into_iter().find(|&(used, ..)| used).map_or(Ok(()), |(_, key, name)| {
        Err(Error::new(ErrorKind::Unsupported, format_args!("{within}.{key}: jostle-mpi does not support {name}")))
    })
}

pub(crate) fn check_settings(settings: &Settings) -> Result<(), Error> {
    let model = format!("the {} model; use rigid, soft or grains", settings.model);
    let features = [
        (!matches!(settings.model, Model::Rigid | Model::Soft | Model::Grains), "model", model.as_str()),
        (settings.events, "events", "events"),
    ];
    refuse(&"world", features)
}

pub(crate) fn check_body(place: &dyn std::fmt::Display, body: &Body) -> Result<(), Error> {
    let features = [(body.bullet, "bullet", "bullets"), (body.one_way.is_some(), "one_way", "one-way bodies")];
    refuse(place, features)
}
