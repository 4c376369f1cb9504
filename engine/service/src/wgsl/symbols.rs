//! The constants and functions of a launch's modules. An override has the value of the dispatch in progress.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::machine::LaunchInfo;
use warpscope_base::shader::Shader;
use warpscope_base::source::Span;
use warpscope_base::symbols::Symbols;
use warpscope_base::value::Value;
use warpscope_wgsl::ShaderSymbols;

use crate::launch::WgslLaunch;

pub(crate) struct LaunchSymbols {
    /// The main one first.
    modules: Vec<ModuleSymbols>,
    /// Indices into those, by the span of each dispatch.
    by_dispatch: BTreeMap<Option<Span>, usize>,
}

struct ModuleSymbols {
    shader: Rc<Shader>,
    symbols: OnceCell<Option<ShaderSymbols>>,
}

impl ModuleSymbols {
    fn get(&self) -> Option<&ShaderSymbols> {
        self.symbols.get_or_init(|| ShaderSymbols::new(self.shader.clone())).as_ref()
    }
}

impl LaunchSymbols {
    pub fn new(launch: &WgslLaunch) -> Self {
        let shaders = || launch.modules.iter().map(|module| &module.shader);
        let by_shader: BTreeMap<u64, usize> = shaders().map(|shader| shader.id).zip(0..).collect();
        let dispatches = launch.dispatches().map(|planned| &planned.dispatch);
        Self {
            modules: shaders()
                .map(|shader| ModuleSymbols { shader: shader.clone(), symbols: OnceCell::new() })
                .collect(),
            by_dispatch: dispatches
                .filter_map(|dispatch| Some((dispatch.span, *by_shader.get(&dispatch.shader.id)?)))
                .collect(),
        }
    }
}

impl Symbols for LaunchSymbols {
    fn constant(&self, name: &str, at: Option<Span>) -> Option<Value> {
        self.modules.iter().find_map(|module| module.get()?.constant(name, at))
    }

    fn function_around(&self, at: Span) -> Option<Span> {
        self.modules.iter().find_map(|module| module.get()?.function_around(at))
    }

    fn of_launch(&self, launch: &LaunchInfo) -> Option<&dyn Symbols> {
        Some(self.modules[*self.by_dispatch.get(&launch.span)?].get()?)
    }
}
