//! How the stand-in and the test talk: lists of byte strings, each with its length first.

use std::io::{Read, Result, Write};

pub fn send(stream: &mut impl Write, fields: &[impl AsRef<[u8]>]) -> Result<()> {
    let mut bytes = fields.len().to_le_bytes().to_vec();
    for field in fields {
        bytes.extend(field.as_ref().len().to_le_bytes());
        bytes.extend(field.as_ref());
    }
    stream.write_all(&bytes)
}

pub fn receive(stream: &mut impl Read) -> Result<Vec<String>> {
    (0..length(stream)?)
        .map(|_| {
            let mut field = vec![0; length(stream)?];
            stream.read_exact(&mut field)?;
            Ok(String::from_utf8_lossy(&field).into_owned())
        })
        .collect()
}

fn length(stream: &mut impl Read) -> Result<usize> {
    let mut bytes = [0; size_of::<usize>()];
    stream.read_exact(&mut bytes)?;
    Ok(usize::from_le_bytes(bytes))
}
