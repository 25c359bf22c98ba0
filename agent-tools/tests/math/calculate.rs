use std::time::{Duration, Instant};

use serde_json::json;

use crate::{calculate, call};

/// Each line is `expression => result`, at two decimal places.
async fn assert_results(table: &str) {
    for (expression, expected) in table.lines().filter_map(|line| line.split_once(" => ")) {
        assert_eq!(
            calculate(expression, 2).await.as_deref(),
            Ok(expected),
            "{expression}"
        );
    }
}

#[tokio::test]
async fn precedence_is_pythons() {
    assert_results(
        "-5**2 => -25
        2**2**3 => 256
        4^2 => 16
        2*3^2 => 18
        7/2 => 3.5
        2**-1 => 0.5
        -2**-2 => -0.25
        -7//2 => -4
        -7%3 => 2
        7%-3 => -2
        10-4-3 => 3
        12/2/3 => 2
        -3! => -6
        (1+2) × 4 ÷ 3 − 1 => 3",
    )
    .await;
}

#[tokio::test]
async fn rational_results_are_exact() {
    assert_results(
        "0.1+0.2 => 0.3
        0.1+0.2-0.3 => 0
        19.99*3 => 59.97
        1_000*1.5e-3 + .5 + 0xff => 257
        2**200 => 1606938044258990275541962092341162602522202993782792835301376
        sqrt(10**40) + 1 => 100000000000000000001
        27**(2/3) + cbrt(-8) => 7
        floor(log(1000, 10)) + log2(1/8) + log(1) => 0
        factorial(25) => 15511210043330985984000000
        math.comb(52, 5) + perm(5, 2) + comb(2, 3) => 2598980
        comb(10**6, 10**6 - 1) => 1000000
        gcd(-12, 18) + lcm(4, 6) + gcd(0, 0) + lcm(0, 0) => 18
        pow(2, 10**30, 1) + pow(3, -1, 7) + pow(-2, 3, 5) => 7
        round(2.5) + round(-3.5) + round(2.675, 2) + round(1234, -2) => 1200.68
        max([1, 5, 2]) + min(3, -1) + sum([0.1, 0.2]) + hypot(-3, 4) + ABS(-1) => 10.3
        (-1)**(10**30 + 1) => -1",
    )
    .await;
}

#[tokio::test]
async fn rounding_and_approximation_are_stated() {
    assert_results(
        "1/4000 => 0.00025 (would round to 0.00)
        -1e-400 => -1e-400 (would round to 0.00)
        2/3 => 0.67 (rounded from 0.666666666666667; exactly 2/3)
        1.005 => 1.01 (rounded from 1.005)
        0.999 => 1.00 (rounded from 0.999)
        10**20 + 0.125 => 100000000000000000000.13 (rounded from 100000000000000000000.125)
        sqrt(2) => 1.41 (rounded from 1.4142135623731; approximate, double precision)
        sin(pi/6) => 0.5 (approximate, double precision)
        exp(100) => 2.68811714181614e43 (approximate, double precision)
        exp(-1000) => 5.07595889754946e-435 (would round to 0.00; approximate, double precision)
        (1 + 1e-12)**1e12 => 2.72 (rounded from 2.71828182845769; approximate, double precision)",
    )
    .await;
    let long = calculate("10000!", 2).await.unwrap();
    assert!(long.starts_with("2.84625968091705e35659 (rounded") && long.contains("35660 digits"));
    assert!(
        calculate("pi", 50)
            .await
            .unwrap()
            .starts_with("3.141592653589793 (approximate")
    );
    assert!(
        calculate("5/2", 0)
            .await
            .unwrap()
            .starts_with("3 (rounded from 2.5")
    );
    let default = call("calculate", json!({"expression": "1/8"})).await;
    assert_eq!(default.unwrap(), "0.13 (rounded from 0.125)");
}

#[tokio::test]
async fn what_has_no_answer_is_refused_promptly() {
    let started = Instant::now();
    for (expression, expected) in [
        ("1/0", "division by zero"),
        ("1%0", "division by zero"),
        ("0**-1", "division by zero"),
        ("sqrt(-4)", "no real square root"),
        ("(-8)**(1/3)", "cbrt"),
        ("log(0)", "positive"),
        ("asin(2)", "not a finite real"),
        ("sin(10**30)", "too large"),
        ("9**9**9", "too large"),
        ("0.5**1e9", "close to zero"),
        ("1e999999999", "too large"),
        ("factorial(10**9)", "too large"),
        ("factorial(2.5)", "whole number"),
        ("comb(10**9, 10**8)", "too large"),
        ("round(1, 10**9)", "too many"),
        (&"(".repeat(50_000), "nested"),
        (&"-".repeat(50_000), "nested"),
        (&"abs(".repeat(50_000), "nested"),
        (&"1**".repeat(50_000), "nested"),
        (&"1+".repeat(600_000), "longer than"),
        ("", "expected a number"),
        ("(1+2", "`)`"),
        ("1,000 + 1", "thousands separators"),
        ("max(1,000, 5)", "thousands separators"),
        ("200 * 15%", "0.15"),
        ("2(3)", "multiply with *"),
        ("5!!", "expected an operator"),
        ("1.2.3", "not a number"),
        ("x + 1", "no variables"),
        ("sqr(4)", "sqrt"),
        ("sqrt(1, 2)", "expected 1 argument"),
    ] {
        let error = calculate(expression, 2).await.unwrap_err();
        assert!(error.contains(expected), "{expression:.40}: {error}");
    }
    assert!(started.elapsed() < Duration::from_secs(5));
}

#[test]
fn no_sequence_of_tokens_panics() {
    let tokens: Vec<_> = "0 1 2 0.5 1e-320 1e308 -1 - ** / // % ! ( ) ) , , . e π é 0x _ [ ] \
        pow( log( round( comb( perm( gcd( lcm( hypot( sqrt( exp( atan2( tan("
        .split(' ')
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    let answered = (0..50_000)
        .map(|_| {
            (0..random.usize(1..8))
                .map(|_| *random.choice(&tokens).unwrap())
                .collect()
        })
        .filter(|text: &String| agent_tools::math::calculate(text, 2).is_ok())
        .count();
    assert!(answered > 1000, "{answered}");
}

#[tokio::test]
async fn a_percentage_is_not_taken_for_a_remainder() {
    for expression in ["200 * 15% + 10", "200*15%+10", "80 + 15% - 5", "200 * 15%"] {
        let problem = calculate(expression, 2).await.unwrap_err();
        assert!(
            problem.contains("write 15% as 0.15"),
            "{expression}: {problem}"
        );
    }
    assert_results("7 % -3 => -2\n7 % (+3) => 1").await;
}
