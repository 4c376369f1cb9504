//! A device's calls.

use std::rc::Rc;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use warpscope_webgpu::wgc::resource::QuerySet;
use warpscope_webgpu::wgt::error::ErrorFilter;
use warpscope_webgpu::wgt::{self, QuerySetDescriptor};

use crate::encoder::Encoder;
use crate::objects::Context;
use crate::queue::DeviceAndQueue;
use crate::reply::{self, Outcome, TypeError};
use crate::{bindings, buffer, pipelines, render, textures};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Call {
    GetQueue {},
    CreateBuffer(buffer::Descriptor),
    CreateTexture(textures::Descriptor),
    CreateSampler(textures::Sampler),
    CreateQuerySet {
        label: String,
        r#type: QueryType,
        count: u32,
    },
    CreateBindGroupLayout(bindings::GroupLayout),
    CreatePipelineLayout(bindings::PipelineLayout),
    CreateBindGroup(bindings::Group),
    CreateShaderModule {
        label: String,
        code: String,
    },
    CreateComputePipeline(pipelines::Compute),
    CreateRenderPipeline(pipelines::Render),
    /// Gives the error, and raises none.
    CreateComputePipelineAsync(pipelines::Compute),
    CreateRenderPipelineAsync(pipelines::Render),
    CreateCommandEncoder {
        label: String,
    },
    CreateRenderBundleEncoder(render::BundleEncoder),
    PushErrorScope {
        filter: Filter,
    },
    PopErrorScope {},
    Destroy {},
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum QueryType {
    Occlusion,
    Timestamp,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Filter {
    Validation,
    OutOfMemory,
    Internal,
}

impl Call {
    pub fn run(self, context: &Context) -> Outcome {
        let target: Rc<DeviceAndQueue> = context.target()?;
        let device = &target.device;
        match self {
            Self::GetQueue {} => context.create(target.clone()),
            Self::CreateBuffer(descriptor) => context.create(descriptor.create(device)),
            Self::CreateTexture(descriptor) => context.create(descriptor.create(device)?),
            Self::CreateSampler(descriptor) => context.create(descriptor.create(device)),
            Self::CreateQuerySet { label, r#type, count } => {
                let ty = query_type(r#type, *device.features())?;
                context.create(device.create_query_set(&QuerySetDescriptor {
                    label: Some(label.into()),
                    ty,
                    count,
                }))
            }
            Self::CreateBindGroupLayout(descriptor) => context.create(descriptor.create(device)?),
            Self::CreatePipelineLayout(descriptor) => context.create(descriptor.create(device)),
            Self::CreateBindGroup(descriptor) => context.create(descriptor.create(device)),
            Self::CreateShaderModule { label, code } => {
                pipelines::create_module(context, device, &label, &code)
            }
            Self::CreateComputePipeline(descriptor) => context.create(descriptor.create_or_raise(device)),
            Self::CreateRenderPipeline(descriptor) => context.create(descriptor.create_or_raise(device)?),
            Self::CreateComputePipelineAsync(descriptor) => descriptor.create_or_give_error(context, device),
            Self::CreateRenderPipelineAsync(descriptor) => descriptor.create_or_give_error(context, device),
            Self::CreateCommandEncoder { label } => context.create(Rc::new(Encoder::new(device, label))),
            Self::CreateRenderBundleEncoder(descriptor) => context.create(descriptor.create(device)?),
            Self::PushErrorScope { filter } => {
                device.push_error_scope(match filter {
                    Filter::Validation => ErrorFilter::Validation,
                    Filter::OutOfMemory => ErrorFilter::OutOfMemory,
                    Filter::Internal => ErrorFilter::Internal,
                });
                Ok(Value::Null)
            }
            Self::PopErrorScope {} => Ok(match device.pop_error_scope() {
                Ok(Some(error)) => reply::of_scope(&error),
                Ok(None) => Value::Null,
                Err(_) => json!("none"),
            }),
            Self::Destroy {} => {
                device.destroy();
                crate::queue::poll(device);
                Ok(Value::Null)
            }
        }
    }
}

fn query_type(given: QueryType, features: wgt::Features) -> Result<wgt::QueryType, TypeError> {
    match given {
        QueryType::Occlusion => Ok(wgt::QueryType::Occlusion),
        QueryType::Timestamp if features.contains(wgt::Features::TIMESTAMP_QUERY) => {
            Ok(wgt::QueryType::Timestamp)
        }
        QueryType::Timestamp => Err(TypeError(
            "a timestamp query needs \"timestamp-query\" in the device's requiredFeatures".into(),
        )),
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum QuerySetCall {
    Destroy {},
}

impl QuerySetCall {
    pub fn run(self, context: &Context) -> Outcome {
        context.target::<Arc<QuerySet>>()?.destroy();
        Ok(Value::Null)
    }
}
