//! The contact models. Each implements [`ContactModel`], and owns its state, its constants and its part of a saved
//! file. `soft` and `grains` are two laws of force for one core, [`particles`].

mod arcade;
mod grains;
pub(crate) mod particles;
pub(crate) mod rigid;
pub(crate) mod soft;

use crate::Model;
use crate::pipeline::solver::ContactModel;
use particles::Particles;

pub(crate) fn new(model: Model, law: &soft::CustomLaw) -> Box<dyn ContactModel> {
    match model {
        Model::Rigid => Box::new(rigid::Rigid::default()),
        Model::Arcade => Box::new(arcade::Arcade),
        Model::Soft => Box::new(Particles::new(soft::Soft::new(law))),
        Model::Grains => Box::new(Particles::new(grains::Grains::default())),
    }
}
