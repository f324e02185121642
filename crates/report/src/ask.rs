//! The report of `ask`.

use record::Record;

impl crate::View for record::ask::Exchange {
    fn summary(&self) -> crate::Summary {
        match *self {}
    }
    fn terminal(&self, _: &Record, _: &mut crate::page::Page) {
        match *self {}
    }
    fn markdown(&self, _: &Record) -> String {
        match *self {}
    }
    fn json(&self, _: &Record) -> String {
        match *self {}
    }
}
