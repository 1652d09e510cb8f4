pub mod regexp;
