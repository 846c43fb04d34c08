//! Stands in for the team's `ml` package in the tests of the workflows' steps.

pub const GREETING: &str = "first commit";

#[cfg(test)]
mod smoke_tests {
    mod performance {
        use std::{env, fs, path::Path};

        #[test]
        #[ignore]
        fn test_real_data_single_epoch() {
            let bars = fs::read_to_string(Path::new(&env::var("FOXHUNT_TEST_DATA").unwrap()).join("bars.csv"));
            let trainer = Path::new(&env::var("CARGO_TARGET_DIR").unwrap()).join("release/examples/train_baseline_rl");
            assert!(trainer.exists());
            assert!(Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.toml").exists());
            println!("{} for sm_{} read {}", crate::GREETING, env!("CUDA_COMPUTE_CAP"), bars.unwrap());
        }

        #[test]
        fn test_real_data_single_epoch_twice() {
            panic!("the loss diverged");
        }

        #[test]
        fn quick() {}

        #[test]
        fn leaves_early() {
            std::process::exit(0);
        }

        #[test]
        fn hangs() {
            std::thread::sleep(std::time::Duration::from_secs(600));
        }
    }

    mod storage {
        #[test]
        fn quick() {}
    }
}
