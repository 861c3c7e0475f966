//! The arguments of queries, and the records of hits, contacts and events.

use jostle::{BodyId, CastHit, Contact, Events, Neighbours, PartId, QueryFilter, Ray, Slide};
use pyo3::prelude::*;

use crate::input::{ANY, Array, Handle, Object, broadcast, pair, points, scalar};
use crate::options::{Keywords, Options};
use crate::output::{column, handle_column, record, table};
use crate::parts;

fn read_filter(options: &mut Options<'_, '_>) -> PyResult<QueryFilter> {
    let mut filter = QueryFilter::default();
    filter.category = options.bits("category")?.unwrap_or(filter.category);
    filter.mask = options.bits("mask")?.unwrap_or(filter.mask);
    options.set("sensors", &mut filter.sensors)?;
    filter.ignore = options.get("ignore", scalar)?.map(BodyId::from_int);
    Ok(filter)
}

pub fn filter(keywords: Option<&Keywords<'_>>) -> PyResult<QueryFilter> {
    Options::read(keywords, read_filter)
}

pub fn slide(keywords: Option<&Keywords<'_>>) -> PyResult<Slide> {
    Options::read(keywords, |options| {
        let mut slide = Slide::default();
        slide.up = options.get("up", pair)?.unwrap_or(slide.up);
        options.set("steepest_floor", &mut slide.steepest_floor)?;
        options.set("skin", &mut slide.skin)?;
        options.set("snap", &mut slide.snap)?;
        options.set("angle", &mut slide.angle)?;
        slide.filter = read_filter(options)?;
        Ok(slide)
    })
}

pub fn rays(origin: &Object<'_>, travel: &Object<'_>, keywords: Option<&Keywords<'_>>) -> PyResult<Vec<Ray>> {
    let (displacements, filter) = (points("travel", travel)?, filter(keywords)?);
    let origins = Array::new("origin", origin, &[&[2], &[displacements.len(), 2]])?;
    let ray = |(row, displacement)| Ray::new(*broadcast(origins.rows(), row), displacement).filter(filter);
    Ok(displacements.into_iter().enumerate().map(ray).collect())
}

/// As many rays for each of `worlds`, which may have their own origins and travels.
pub fn rays_each(
    worlds: usize,
    origin: &Object<'_>,
    travel: &Object<'_>,
    keywords: Option<&Keywords<'_>>,
) -> PyResult<Vec<Ray>> {
    let travels = Array::new("travel", travel, &[&[ANY, 2], &[worlds, ANY, 2]])?;
    let (each, filter) = (travels.shape().iter().rev().nth(1).copied().unwrap_or(0), filter(keywords)?);
    let origins = Array::new("origin", origin, &[&[2], &[worlds, 2], &[worlds, each, 2]])?;
    let (origins, travels) = (origins.rows(), travels.rows());
    let rays_per_origin = worlds * each / origins.len().max(1);
    let ray = |row: usize| Ray::new(origins[row / rays_per_origin], travels[row % travels.len()]).filter(filter);
    Ok((0..worlds * each).map(ray).collect())
}

/// A record of arrays whose leading axes are `shape`.
pub fn hits<'py>(py: Python<'py>, hits: &[Option<CastHit>], shape: &[usize]) -> PyResult<Object<'py>> {
    let scalars = |array: Object<'py>| array.call_method1("reshape", (shape.to_vec(),));
    let vectors = |field: fn(CastHit) -> [f64; 2]| {
        let rows = hits.iter().map(|hit| hit.map_or([0.0; 2], field));
        table(py, rows)?.call_method1("reshape", ([shape, &[2]].concat(),))
    };
    record!(
        py,
        body = scalars(column(py, hits.iter().map(|hit| hit.map_or(-1, |hit| hit.body.to_int()))))?,
        part = scalars(column(py, hits.iter().map(|hit| hit.map_or(-1, |hit| i64::from(hit.part)))))?,
        fraction = scalars(column(py, hits.iter().map(|hit| hit.map_or(1.0, |hit| hit.fraction))))?,
        point = vectors(|hit| hit.point)?,
        normal = vectors(|hit| hit.normal)?,
    )
}

/// A record of arrays, with a row for each neighbour of each point.
pub fn neighbours<'py>(py: Python<'py>, neighbours: &Neighbours) -> PyResult<Object<'py>> {
    let all = || neighbours.iter().flatten();
    record!(
        py,
        row = column(py, neighbours.iter().zip(0_i64..).flat_map(|(near, row)| std::iter::repeat_n(row, near.len()))),
        body = handle_column(py, all().map(|near| near.body)),
        part = column(py, all().map(|near| i64::from(near.part))),
        point = table(py, all().map(|near| near.point))?,
        distance = column(py, all().map(|near| near.distance)),
    )
}

pub fn contacts<'py>(py: Python<'py>, contacts: &[Contact]) -> PyResult<Object<'py>> {
    record!(
        py,
        a = handle_column(py, contacts.iter().map(|contact| contact.a)),
        b = handle_column(py, contacts.iter().map(|contact| contact.b)),
        parts = table(py, contacts.iter().map(|contact| contact.parts.map(i64::from)))?,
        point = table(py, contacts.iter().map(|contact| contact.point))?,
        normal = table(py, contacts.iter().map(|contact| contact.normal))?,
        depth = column(py, contacts.iter().map(|contact| contact.depth)),
        separation = column(py, contacts.iter().map(|contact| contact.separation)),
        touching = column(py, contacts.iter().map(|contact| contact.touching)),
        force = table(py, contacts.iter().map(|contact| contact.force))?,
    )
}

pub fn events<'py>(py: Python<'py>, events: &Events) -> PyResult<Object<'py>> {
    let pairs = |pairs: &[[BodyId; 2]]| table(py, pairs.iter().map(|pair| pair.map(Handle::to_int)));
    let of_parts = |pairs: &[[PartId; 2]]| {
        table(py, pairs.as_flattened().iter().copied().map(parts::row))?.call_method1("reshape", ((pairs.len(), 2, 2),))
    };
    let hits = record!(
        py,
        a = handle_column(py, events.hits.iter().map(|hit| hit.a)),
        b = handle_column(py, events.hits.iter().map(|hit| hit.b)),
        parts = table(py, events.hits.iter().map(|hit| hit.parts.map(i64::from)))?,
        point = table(py, events.hits.iter().map(|hit| hit.point))?,
        normal = table(py, events.hits.iter().map(|hit| hit.normal))?,
        speed = column(py, events.hits.iter().map(|hit| hit.speed)),
    )?;
    let broken = record!(
        py,
        joint = handle_column(py, events.broken.iter().map(|broken| broken.joint)),
        bodies = table(py, events.broken.iter().map(|broken| broken.bodies.map(Handle::to_int)))?,
        force = column(py, events.broken.iter().map(|broken| broken.force)),
        torque = column(py, events.broken.iter().map(|broken| broken.torque)),
    )?;
    record!(
        py,
        began = pairs(&events.began)?,
        ended = pairs(&events.ended)?,
        entered = pairs(&events.entered)?,
        left = pairs(&events.left)?,
        parts_entered = of_parts(&events.parts_entered)?,
        parts_left = of_parts(&events.parts_left)?,
        hits = hits,
        broken = broken,
    )
}
