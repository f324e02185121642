//! The report of `solve`.

use record::Record;

impl crate::View for record::solve::Solution {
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
