//! Evaluates an expression while reading it, with Python's precedence.

use std::time::{Duration, Instant};

use dashu_int::UBig;

use super::functions::{Function, constant};
use super::number::{Number, bits};
use super::powers::power;
use super::{Outcome, excerpt};

const MAX_BYTES: usize = 1_000_000;
const MAX_DEPTH: usize = 200;
/// The thread of a call that timed out cannot be stopped from outside, so it stops itself.
const MAX_TIME: Duration = Duration::from_secs(5);
/// Bounds the memory of the values in play: 128 MB even if none were ever freed.
const MAX_TOTAL_BITS: usize = 1 << 29;
/// Reading the clock costs as much as a step on short numbers, so it waits for this many new bits.
const BITS_BETWEEN_CLOCK_CHECKS: usize = 256;

type Operator = (&'static str, fn(&Number, &Number) -> Outcome<Number>);

const SUMS: &[Operator] = &[
    ("+", Number::add),
    ("-", Number::subtract),
    ("−", Number::subtract),
];
const PRODUCTS: &[Operator] = &[
    ("*", Number::multiply),
    ("×", Number::multiply),
    ("//", Number::floor_divide),
    ("/", Number::divide),
    ("÷", Number::divide),
    ("%", Number::remainder),
];

pub fn evaluate(text: &str) -> Outcome<Number> {
    if text.len() > MAX_BYTES {
        return Err(format!(
            "the expression is longer than {MAX_BYTES} bytes; split it up"
        ));
    }
    let deadline = Instant::now() + MAX_TIME;
    let mut reader = Reader {
        text,
        rest: text.trim_start(),
        depth: 0,
        total_bits: 0,
        deadline,
    };
    let result = reader.sum()?;
    if reader.rest.is_empty() {
        Ok(result)
    } else {
        Err(reader.expected("an operator"))
    }
}

struct Reader<'a> {
    text: &'a str,
    /// What is still to be read; never starts with white space.
    rest: &'a str,
    depth: usize,
    total_bits: usize,
    deadline: Instant,
}

impl<'a> Reader<'a> {
    fn sum(&mut self) -> Outcome<Number> {
        self.chain(SUMS, |reader| reader.chain(PRODUCTS, Self::signed))
    }

    fn chain(
        &mut self,
        operators: &[Operator],
        operand: fn(&mut Self) -> Outcome<Number>,
    ) -> Outcome<Number> {
        let mut result = operand(self)?;
        while let Some((_, apply)) = operators.iter().find(|(symbol, _)| self.take(symbol)) {
            if self.follows_percentage() {
                return Err(self.expected("a number"));
            }
            let right = operand(self)?;
            result = self.charge(apply(&result, &right)?)?;
        }
        Ok(result)
    }

    /// Every cycle of the grammar passes through here, so this is where depth is limited.
    fn signed(&mut self) -> Outcome<Number> {
        if self.depth > MAX_DEPTH {
            return Err(format!(
                "the expression is nested more than {MAX_DEPTH} deep"
            ));
        }
        self.depth += 1;
        let result = if self.take("-") || self.take("−") {
            self.signed()?.map(|value| -value)
        } else if self.take("+") {
            self.signed()
        } else {
            self.raised()
        };
        self.depth -= 1;
        self.charge(result?)
    }

    fn raised(&mut self) -> Outcome<Number> {
        let mut base = self.atom()?;
        if self.take("!") {
            base = self.call("factorial", Function::named("factorial")?, &[base])?;
        }
        if self.take("**") || self.take("^") {
            return power(&base, &self.signed()?);
        }
        Ok(base)
    }

    fn atom(&mut self) -> Outcome<Number> {
        if self.take("(") {
            let inner = self.sum()?;
            return self.close(")").map(|()| inner);
        }
        match self.rest.chars().next() {
            Some('0'..='9' | '.') => self.literal(),
            Some(letter) if letter.is_alphabetic() => self.named(),
            _ => Err(self.expected("a number")),
        }
    }

    fn literal(&mut self) -> Outcome<Number> {
        for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
            if let Some(rest) = self.rest.strip_prefix(prefix) {
                self.rest = rest;
                let digits = self.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
                let whole = UBig::from_str_radix(digits, radix)
                    .map_err(|_| format!("{} is not a number in base {radix}", excerpt(digits)))?;
                return Number::new(whole.into(), true);
            }
        }
        let mut previous = ' ';
        let text = self.take_while(|c| {
            let in_exponent = matches!(std::mem::replace(&mut previous, c), 'e' | 'E');
            matches!(c, '0'..='9' | '.' | '_' | 'e' | 'E') || in_exponent && matches!(c, '+' | '-')
        });
        // Python refuses these too, which keeps max(1,000, 5) from being read as three numbers.
        if let [b'0', b'0'..=b'9', ..] = text.as_bytes() {
            return Err(format!(
                "{} has a leading zero; write numbers without thousands separators",
                excerpt(text)
            ));
        }
        match text.contains('_') {
            true => Number::parse(&text.replace('_', "")),
            false => Number::parse(text),
        }
    }

    fn named(&mut self) -> Outcome<Number> {
        let name = self.take_while(|c| c.is_alphanumeric() || matches!(c, '_' | '.'));
        let name = name.to_lowercase();
        let name = name.strip_prefix("math.").unwrap_or(&name);
        if !self.take("(") {
            return constant(name);
        }
        let function = Function::named(name)?;
        let is_list = matches!(function, Function::Fold(..)) && self.take("[");
        let mut arguments = Vec::new();
        while !self.rest.starts_with([')', ']']) {
            arguments.push(self.sum()?);
            if !self.take(",") {
                break;
            }
        }
        if is_list {
            self.close("]")?;
        }
        self.close(")")?;
        self.call(name, function, &arguments)
    }

    fn call(&mut self, name: &str, function: &Function, arguments: &[Number]) -> Outcome<Number> {
        let result = function.call(arguments, |step| self.charge(step));
        result.map_err(|problem| format!("{name}: {problem}"))
    }

    fn charge(&mut self, number: Number) -> Outcome<Number> {
        let before = self.total_bits;
        self.total_bits += bits(&number.value);
        let is_due =
            before / BITS_BETWEEN_CLOCK_CHECKS < self.total_bits / BITS_BETWEEN_CLOCK_CHECKS;
        if self.total_bits > MAX_TOTAL_BITS || is_due && Instant::now() > self.deadline {
            return Err("the expression does too much work on long numbers; split it up".into());
        }
        Ok(number)
    }

    /// Python would read `15% + 10` and `15% - 10` as remainders by a signed number.
    fn follows_percentage(&self) -> bool {
        let read = &self.text[..self.text.len() - self.rest.len()];
        let after_sign = self.rest.strip_prefix(['-', '−']);
        let is_sum =
            self.rest.starts_with('+') || after_sign.is_some_and(|rest| rest.starts_with(' '));
        is_sum && read.trim_end().ends_with('%')
    }

    fn take(&mut self, symbol: &str) -> bool {
        let rest = self.rest.strip_prefix(symbol);
        rest.inspect(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn take_while(&mut self, mut belongs: impl FnMut(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest.trim_start();
        taken
    }

    fn close(&mut self, bracket: &str) -> Outcome<()> {
        if self.take(bracket) {
            return Ok(());
        }
        Err(self.expected(&format!("an operator or `{bracket}`")))
    }

    fn expected(&self, what: &str) -> String {
        let read = &self.text[..self.text.len() - self.rest.len()];
        let next = self.rest.chars().next();
        let hint = match next {
            _ if read.trim_end().ends_with('%') => "; % is the remainder, so write 15% as 0.15",
            Some(',') => "; write numbers with a decimal point and no thousands separators",
            Some('(' | 'a'..='z' | 'A'..='Z' | 'π') => "; multiply with *, and leave units out",
            Some('$' | '€' | '£' | '¥') => "; leave currency signs out",
            Some('=' | '<' | '>') => "; equations and comparisons are not supported",
            _ => "",
        };
        let found = if next.is_some() {
            excerpt(self.rest)
        } else {
            "the end".into()
        };
        format!(
            "expected {what} at character {}, found {found}{hint}",
            read.chars().count() + 1
        )
    }
}
