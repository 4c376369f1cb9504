//! The names of the built-in functions.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// A function of its arguments' values alone, so that it can be a constant expression.
    Numeric,
    Buffer,
    Atomic,
    Barrier,
    Derivative,
    Texture,
    /// Native wgpu's.
    TextureAtomic,
    Subgroup,
}

macro_rules! builtins {
    ($($family:ident { $($variant:ident $name:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Builtin { $($($variant,)*)* }

        impl Builtin {
            pub const ALL: &[Self] = &[$($(Self::$variant,)*)*];

            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($($name => Some(Self::$variant),)*)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self { $($(Self::$variant => $name,)*)* }
            }

            pub fn family(self) -> Family {
                match self { $($(Self::$variant)|* => Family::$family,)* }
            }
        }
    };
}

builtins! {
    Numeric {
        Abs "abs", Acos "acos", Acosh "acosh", Asin "asin", Asinh "asinh", Atan "atan", Atan2 "atan2",
        Atanh "atanh", Ceil "ceil", Clamp "clamp", Cos "cos", Cosh "cosh",
        CountLeadingZeros "countLeadingZeros", CountOneBits "countOneBits",
        CountTrailingZeros "countTrailingZeros", Cross "cross", Degrees "degrees", Determinant "determinant",
        Distance "distance", Dot "dot", Dot4I8Packed "dot4I8Packed", Dot4U8Packed "dot4U8Packed", Exp "exp",
        Exp2 "exp2", ExtractBits "extractBits", FaceForward "faceForward", FirstLeadingBit "firstLeadingBit",
        FirstTrailingBit "firstTrailingBit", Floor "floor", Fma "fma", Fract "fract", Frexp "frexp",
        InsertBits "insertBits", InverseSqrt "inverseSqrt", Ldexp "ldexp", Length "length", Log "log",
        Log2 "log2", Max "max", Min "min", Mix "mix", Modf "modf", Normalize "normalize", Pow "pow",
        QuantizeToF16 "quantizeToF16", Radians "radians", Reflect "reflect", Refract "refract",
        ReverseBits "reverseBits", Round "round", Saturate "saturate", Sign "sign", Sin "sin", Sinh "sinh",
        Smoothstep "smoothstep", Sqrt "sqrt", Step "step", Tan "tan", Tanh "tanh", Transpose "transpose",
        Trunc "trunc", All "all", Any "any", Select "select", Bitcast "bitcast",
        Pack2x16float "pack2x16float", Pack2x16snorm "pack2x16snorm", Pack2x16unorm "pack2x16unorm",
        Pack4x8snorm "pack4x8snorm", Pack4x8unorm "pack4x8unorm", Pack4xI8 "pack4xI8",
        Pack4xI8Clamp "pack4xI8Clamp", Pack4xU8 "pack4xU8", Pack4xU8Clamp "pack4xU8Clamp",
        Unpack2x16float "unpack2x16float", Unpack2x16snorm "unpack2x16snorm",
        Unpack2x16unorm "unpack2x16unorm", Unpack4x8snorm "unpack4x8snorm", Unpack4x8unorm "unpack4x8unorm",
        Unpack4xI8 "unpack4xI8", Unpack4xU8 "unpack4xU8",
    }
    Buffer {
        ArrayLength "arrayLength", BufferArrayView "bufferArrayView", BufferLength "bufferLength",
        BufferView "bufferView",
    }
    Atomic {
        AtomicAdd "atomicAdd", AtomicAnd "atomicAnd", AtomicCompareExchangeWeak "atomicCompareExchangeWeak",
        AtomicExchange "atomicExchange", AtomicLoad "atomicLoad", AtomicMax "atomicMax",
        AtomicMin "atomicMin", AtomicOr "atomicOr", AtomicStore "atomicStore", AtomicSub "atomicSub",
        AtomicXor "atomicXor",
    }
    Barrier {
        StorageBarrier "storageBarrier", SubgroupBarrier "subgroupBarrier", TextureBarrier "textureBarrier",
        WorkgroupBarrier "workgroupBarrier", WorkgroupUniformLoad "workgroupUniformLoad",
    }
    Derivative {
        Dpdx "dpdx", DpdxCoarse "dpdxCoarse", DpdxFine "dpdxFine", Dpdy "dpdy", DpdyCoarse "dpdyCoarse",
        DpdyFine "dpdyFine", Fwidth "fwidth", FwidthCoarse "fwidthCoarse", FwidthFine "fwidthFine",
    }
    Texture {
        TextureDimensions "textureDimensions", TextureGather "textureGather",
        TextureGatherCompare "textureGatherCompare", TextureLoad "textureLoad",
        TextureNumLayers "textureNumLayers", TextureNumLevels "textureNumLevels",
        TextureNumSamples "textureNumSamples", TextureSample "textureSample",
        TextureSampleBaseClampToEdge "textureSampleBaseClampToEdge", TextureSampleBias "textureSampleBias",
        TextureSampleCompare "textureSampleCompare", TextureSampleCompareLevel "textureSampleCompareLevel",
        TextureSampleGrad "textureSampleGrad", TextureSampleLevel "textureSampleLevel",
        TextureStore "textureStore",
    }
    TextureAtomic {
        TextureAtomicAdd "textureAtomicAdd", TextureAtomicAnd "textureAtomicAnd",
        TextureAtomicMax "textureAtomicMax", TextureAtomicMin "textureAtomicMin",
        TextureAtomicOr "textureAtomicOr", TextureAtomicXor "textureAtomicXor",
    }
    Subgroup {
        QuadBroadcast "quadBroadcast", QuadSwapDiagonal "quadSwapDiagonal", QuadSwapX "quadSwapX",
        QuadSwapY "quadSwapY", SubgroupAdd "subgroupAdd", SubgroupAll "subgroupAll",
        SubgroupAnd "subgroupAnd", SubgroupAny "subgroupAny", SubgroupBallot "subgroupBallot",
        SubgroupBroadcast "subgroupBroadcast", SubgroupBroadcastFirst "subgroupBroadcastFirst",
        SubgroupElect "subgroupElect", SubgroupExclusiveAdd "subgroupExclusiveAdd",
        SubgroupExclusiveMul "subgroupExclusiveMul", SubgroupInclusiveAdd "subgroupInclusiveAdd",
        SubgroupInclusiveMul "subgroupInclusiveMul", SubgroupMax "subgroupMax", SubgroupMin "subgroupMin",
        SubgroupMul "subgroupMul", SubgroupOr "subgroupOr", SubgroupShuffle "subgroupShuffle",
        SubgroupShuffleDown "subgroupShuffleDown", SubgroupShuffleUp "subgroupShuffleUp",
        SubgroupShuffleXor "subgroupShuffleXor", SubgroupXor "subgroupXor",
    }
}

impl Builtin {
    /// Whether it works out derivatives, which only a fragment shader has.
    pub fn needs_derivatives(self) -> bool {
        self.family() == Family::Derivative
            || matches!(self, Self::TextureSample | Self::TextureSampleBias | Self::TextureSampleCompare)
    }

    /// Whether it changes what its first argument points to or is.
    pub fn writes_first_argument(self) -> bool {
        match self.family() {
            Family::Atomic => self != Self::AtomicLoad,
            Family::TextureAtomic => true,
            _ => self == Self::TextureStore,
        }
    }
}
