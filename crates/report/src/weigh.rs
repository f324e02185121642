//! The report of `weigh`.

use record::Record;

impl crate::View for record::weigh::Weighing {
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
