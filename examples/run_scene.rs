//! Steps a scene file and prints its hash, as `jostle run` does: `run_scene FILE STEPS`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, path, steps] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: run_scene FILE STEPS".into());
    };
    let (mut world, _) = jostle::Scene::load(path)?.build()?;
    for _ in 0..steps.parse::<u64>()? {
        world.step()?;
    }
    println!("{:016x}", world.hash());
    Ok(())
}
