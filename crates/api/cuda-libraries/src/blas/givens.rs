//! Constructing plane rotations, as BLAS defines them.

use super::number::Wide;

/// From `a` and `b`: `r`, what takes the place of `b`, the cosine and the sine.
pub fn real(inputs: &[Wide]) -> Vec<Wide> {
    let (a, b) = (inputs[0].re, inputs[1].re);
    let a_leads = a.abs() > b.abs();
    let r = a.hypot(b).copysign(if a_leads { a } else { b });
    let (c, s) = (a / r, b / r);
    let results = match (r == 0.0, a_leads) {
        (true, _) => [0.0, 0.0, 1.0, 0.0],
        (false, true) => [r, s, c, s],
        (false, false) => [r, if c == 0.0 { 1.0 } else { c.recip() }, c, s],
    };
    results.map(Wide::from).to_vec()
}

/// As [`real`], but `b` stays.
pub fn complex(inputs: &[Wide]) -> Vec<Wide> {
    let (a, b) = (inputs[0], inputs[1]);
    if a == Wide::ZERO {
        return vec![b, b, Wide::ZERO, Wide::ONE];
    }
    let (length, phase) = (a.norm().hypot(b.norm()), a / a.norm());
    vec![phase * length, b, (a.norm() / length).into(), phase * b.conj() / length]
}

/// The rows of the matrix that a modified rotation's parameters stand for: a flag, then the elements by column.
pub fn modified_matrix([flag, h11, h21, h12, h22]: [f64; 5]) -> Option<[[f64; 2]; 2]> {
    match flag {
        -2.0 => None,
        ..0.0 => Some([[h11, h12], [h21, h22]]),
        0.0 => Some([[1.0, h12], [h21, 1.0]]),
        _ => Some([[h11, 1.0], [-1.0, h22]]),
    }
}

/// From `d1`, `d2`, `x1`, `y1` and the old parameters: the new `d1`, `d2`, `x1` and parameters. Those that the flag
/// implies keep their old values.
pub fn modified(inputs: &[Wide]) -> Vec<Wide> {
    const GAMMA: f64 = 4096.0;
    let [d1, d2, x1, y1, _, h11, h21, h12, h22] = std::array::from_fn(|index| inputs[index].re);
    let (p1, p2) = (d1 * x1, d2 * y1);
    let (q1, q2) = (p1 * x1, p2 * y1);
    let (mut d, mut x, mut parameters) = match () {
        () if d1 >= 0.0 && p2 == 0.0 => ([d1, d2], x1, [-2.0, h11, h21, h12, h22]),
        () if d1 >= 0.0 && q1.abs() > q2.abs() => {
            let u = 1.0 + q2 / q1;
            ([d1 / u, d2 / u], x1 * u, [0.0, h11, -y1 / x1, p2 / p1, h22])
        }
        () if d1 >= 0.0 && q2 >= 0.0 => {
            let u = 1.0 + p1 / p2 * (x1 / y1);
            ([d2 / u, d1 / u], y1 * u, [1.0, p1 / p2, h21, h12, x1 / y1])
        }
        () => ([0.0; 2], 0.0, [-1.0, 0.0, 0.0, 0.0, 0.0]),
    };
    // Keep the weights within a range, by moving powers of two into the matrix.
    for row in 0..2 {
        while let Some(mut h) = modified_matrix(parameters)
            && d[row] != 0.0
            && d[row].is_finite()
            && (d[row].abs() <= GAMMA.powi(-2) || d[row].abs() >= GAMMA.powi(2))
        {
            let factor = if d[row].abs() < 1.0 { GAMMA.recip() } else { GAMMA };
            d[row] /= factor * factor;
            x *= if row == 0 { factor } else { 1.0 };
            h[row] = h[row].map(|element| element * factor);
            parameters = [-1.0, h[0][0], h[1][0], h[0][1], h[1][1]];
        }
    }
    [d[0], d[1], x].into_iter().chain(parameters).map(Wide::from).collect()
}
