use std::{env, fs, process};

fn option(name: &str) -> Option<String> {
    env::args().find_map(|word| word.strip_prefix(&format!("--{name}=")).map(String::from))
}

fn main() {
    let (seed, fold) = (option("seed").unwrap(), option("fold").unwrap());
    let bars = fs::read_to_string(format!("{}/futures-baseline/bars.csv", option("data-dir").unwrap())).unwrap();
    let model = format!("{}, seed {seed}, fold {fold}, wide {}, {bars}", ml::GREETING, cfg!(feature = "wide"));
    fs::write(format!("{}/model.txt", option("output-dir").unwrap()), model).unwrap();
    println!("trained");
    if option("diverge-on-seed") == Some(seed) {
        process::exit(7);
    }
    if let Some(seconds) = option("then-sleep") {
        std::thread::sleep(std::time::Duration::from_secs(seconds.parse().unwrap()));
    }
}
