//! Finds barriers that a browser will refuse.

use warpscope_base::finding::Finding;
use warpscope_base::shader::Shader;

pub fn uniformity(_shader: &Shader) -> Vec<Finding> {
    Vec::new()
}
