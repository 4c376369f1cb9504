//! What a step names of a buffer or a texture: all of it, a part, or a view.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::Span;
use warpscope_base::texture::{Dimension, TextureView};

use super::{Node, textures};

/// What a binding may have beside `buffer`.
pub(super) const BINDING_KEYS: [&str; 8] =
    ["offset", "size", "level", "levels", "layer", "layers", "format", "dimension"];

/// One of the launch's buffers, textures or samplers, or a part of one.
#[derive(Clone)]
pub(super) struct Place {
    pub name: String,
    /// In bytes, as is `size`.
    pub offset: u32,
    /// `None` for all the rest.
    pub size: Option<u32>,
    pub view: TextureView,
    /// The view's, where the launch gives it.
    pub dimension: Option<Dimension>,
    /// Of a box of texels, in the view's level.
    pub origin: [u32; 3],
    pub span: Span,
}

impl Place {
    pub fn whole(name: String, span: Span) -> Self {
        Self {
            name,
            offset: 0,
            size: None,
            view: TextureView::default(),
            dimension: None,
            origin: [0; 3],
            span,
        }
    }

    /// `"name"`, or an object with `"buffer": "name"` and any of `keys`.
    pub fn read(node: &Node, keys: &[&str]) -> Result<Self, Finding> {
        if !node.value.is_object() {
            return Ok(Self::whole(node.text()?, node.span()));
        }
        node.only(&[&["buffer"], keys].concat())?;
        let number = |key, least| node.get(key).map(|given| given.whole(least..=u32::MAX)).transpose();
        Ok(Self {
            name: node.get("buffer").ok_or_else(|| node.error("this needs a `buffer`"))?.text()?,
            offset: number("offset", 0)?.unwrap_or(0),
            size: number("size", 0)?,
            view: TextureView {
                level: number("level", 0)?.unwrap_or(0),
                levels: number("levels", 1)?,
                layer: number("layer", 0)?.unwrap_or(0),
                layers: number("layers", 1)?,
                format: node.get("format").as_ref().map(textures::read_format).transpose()?,
            },
            dimension: node.get("dimension").map(|given| given.parse()).transpose()?,
            origin: node.get("origin").map_or(Ok([0; 3]), |given| given.coordinates())?,
            span: node.span(),
        })
    }

    pub fn is_part(&self) -> bool {
        self.offset > 0 || self.size.is_some()
    }

    /// It has something that only a texture can.
    pub fn is_of_texture(&self) -> bool {
        self.view != TextureView::default() || self.dimension.is_some() || self.origin != [0; 3]
    }

    /// How many bytes it is of a buffer that has so many.
    pub fn bytes_of(&self, buffer_bytes: u32) -> u32 {
        self.size.unwrap_or(buffer_bytes.saturating_sub(self.offset))
    }

    pub fn error(&self, message: String) -> Finding {
        Finding::new(Kind::LaunchError, self.span, message)
    }

    /// Refuses a part that a buffer of so many bytes does not hold.
    pub fn check_within(&self, buffer_bytes: u32) -> Result<(), Finding> {
        let end = u64::from(self.offset) + u64::from(self.bytes_of(buffer_bytes));
        if end <= buffer_bytes.into() {
            return Ok(());
        }
        let Self { name, offset, .. } = self;
        let message = match self.size {
            Some(size) => {
                format!("{size} bytes from offset {offset} end at {end}, and `{name}` has {buffer_bytes}")
            }
            None => format!("the offset is {offset}, and `{name}` has {buffer_bytes} bytes"),
        };
        Err(self.error(message).with_help("`offset` and `size` count bytes, not elements"))
    }

    /// Refuses an offset or a size that is not whole words.
    pub fn check_words(&self) -> Result<(), Finding> {
        for (key, bytes) in [("offset", self.offset), ("size", self.size.unwrap_or(0))] {
            if !bytes.is_multiple_of(4) {
                let message =
                    format!("the {key} is {bytes} bytes, and WebGPU copies and clears in multiples of 4");
                return Err(self.error(message).with_help("`offset` and `size` count bytes, not elements"));
            }
        }
        Ok(())
    }
}
