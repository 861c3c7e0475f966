//! What a body is, apart from where it is. A world cannot give this back, and a body's next owner needs it.

use std::collections::VecDeque;
use std::sync::Arc;

use jostle::{Body, BodyKind, Shape};

/// How many of the latest templates are tried before a new one is made.
const RECENT: usize = 16;

/// A third of the size of a [`Body`]: the fields that tend to differ, and a shared template for the others.
pub(crate) struct Definition {
    shape: Shape,
    density: f64,
    mass: Option<f64>,
    user_data: u64,
    template: Arc<Body>,
}

impl Definition {
    /// The body at rest at the origin.
    pub fn body(&self) -> Body {
        let mut body = Body::clone(&self.template);
        (body.shape, body.density, body.mass, body.user_data) =
            (self.shape.clone(), self.density, self.mass, self.user_data);
        body
    }

    pub fn kind(&self) -> BodyKind {
        self.template.kind
    }
}

#[derive(Default)]
pub(crate) struct Templates(VecDeque<Arc<Body>>);

impl Templates {
    pub fn define(&mut self, body: Body) -> Definition {
        let mut rest = body.at([0.0; 2]).angle(0.0).velocity([0.0; 2]).spin(0.0);
        Definition {
            shape: std::mem::replace(&mut rest.shape, Shape::circle(0.0)),
            density: std::mem::take(&mut rest.density),
            mass: rest.mass.take(),
            user_data: std::mem::take(&mut rest.user_data),
            template: self.share(rest),
        }
    }

    fn share(&mut self, template: Body) -> Arc<Body> {
        if let Some(known) = self.0.iter().find(|known| ***known == template) {
            return Arc::clone(known);
        }
        self.0.truncate(RECENT - 1);
        self.0.push_front(Arc::new(template));
        Arc::clone(&self.0[0])
    }
}
