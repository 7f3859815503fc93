//! A dense layer in 8-bit integers, with a scale for each token and for each output.

use super::weights::Weights;
use anyhow::{Result, ensure};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::{MinMax, Quantize};
use std::mem::MaybeUninit;

/// Enters the fingerprint. Change it whenever a text's vector would change.
pub const ARITHMETIC: &str = "int8 1";

/// Without VNNI, x86 adds pairs of products in 16 bits, which larger weights would saturate.
const LARGEST_WEIGHT: f32 = 64.0;

type Gemm = GemmExecutor<u8, i8, i32>;

pub struct Linear {
    matrix: PackedBMatrix<i8>,
    scales: Vec<f32>,
    bias: Vec<f32>,
    inputs: usize,
}

impl Linear {
    pub fn load(weights: &Weights, name: &str, inputs: usize, outputs: usize) -> Result<Self> {
        let values = weights.tensor(&format!("{name}.weight"), &[outputs, inputs])?;
        // What an interrupted download leaves in a file that was given its size beforehand.
        ensure!(values.iter().any(|value| *value != 0.0), "{name} in model.safetensors is blank");
        let (mut levels, mut scales) = (Vec::with_capacity(values.len()), Vec::new());
        let mut scratch = vec![MaybeUninit::uninit(); inputs];
        for row in values.chunks_exact(inputs) {
            let (low, high) = MinMax::new(row).dispatch();
            let scale = high.max(-low).max(f32::EPSILON) / LARGEST_WEIGHT;
            // The library quantises to unsigned bytes only.
            let row = Quantize::new(row, &mut scratch, scale.recip(), 128_u8).dispatch();
            levels.extend(row.iter().map(|level| level.wrapping_sub(128).cast_signed()));
            scales.push(scale);
        }
        let matrix = Matrix::try_from_data([outputs, inputs], &levels[..])?;
        let matrix = Gemm::new().prepack_b(matrix.transposed());
        let bias = weights.tensor(&format!("{name}.bias"), &[outputs])?;
        Ok(Self { matrix, scales, bias, inputs })
    }

    /// Maps each row of `input` to a row of the result.
    pub fn apply(&self, input: &[f32]) -> Result<Vec<f32>> {
        let (mut levels, mut steps, mut zeros) = (Vec::with_capacity(input.len()), vec![], vec![]);
        let mut scratch = vec![MaybeUninit::uninit(); self.inputs];
        for row in input.chunks_exact(self.inputs) {
            let (low, high) = MinMax::new(row).dispatch();
            let step = (high.max(0.0) - low.min(0.0)).max(f32::EPSILON) / 255.0;
            let zero = (-low / step).round() as u8;
            levels
                .extend_from_slice(Quantize::new(row, &mut scratch, step.recip(), zero).dispatch());
            steps.push(step);
            zeros.push(zero);
        }
        let levels = Matrix::try_from_data([steps.len(), self.inputs], &levels[..])?;
        let (levels, matrix) = (GemmInputA::Unpacked(levels), GemmInputB::Packed(&self.matrix));
        let a_quant = Some(QuantParams { zero_point: &zeros });
        let mut sums = vec![0; steps.len() * self.bias.len()];
        Gemm::new().gemm(
            &mut sums,
            levels,
            matrix,
            GemmOptions { a_quant, ..Default::default() },
        )?;

        let mut output = Vec::with_capacity(sums.len());
        for (row, step) in sums.chunks_exact(self.bias.len()).zip(steps) {
            let columns = row.iter().zip(&self.scales).zip(&self.bias);
            output.extend(columns.map(|((sum, scale), bias)| *sum as f32 * step * scale + bias));
        }
        Ok(output)
    }
}
