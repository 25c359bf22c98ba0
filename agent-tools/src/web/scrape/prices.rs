//! Amounts of money: a number beside a currency, or one that the markup declares a price.

use dom_query::NodeRef;
use serde::Serialize;

use super::Pager;
use crate::http::clip;
use crate::web::html::{Page, Render, line};

/// Longer ones come before those that they start or end with.
const CURRENCIES: &[&str] = &[
    "US$", "CA$", "AU$", "NZ$", "HK$", "NT$", "MX$", "A$", "C$", "R$", "S$", "$", "€", "£", "¥",
    "￥", "₩", "₹", "₽", "₺", "₪", "₫", "₴", "₱", "฿", "円", "元", "원", "zł", "Kč", "kr", "AED",
    "AUD", "BRL", "CAD", "CHF", "CNY", "CZK", "DKK", "EUR", "GBP", "HKD", "HUF", "IDR", "ILS",
    "INR", "JPY", "KRW", "MXN", "NOK", "NZD", "PLN", "RUB", "SAR", "SEK", "SGD", "THB", "TWD",
    "USD", "ZAR",
];
/// In any case, and perhaps with an ending, as in `Millionen` and `crores`.
const SCALES: &[&str] = &[
    "thousand", "mill", "milh", "mili", "billi", "trilli", "lakh", "crore", "tausend",
];
/// In any case.
const SHORT_SCALES: &[&str] = &[
    "k", "m", "b", "t", "mm", "mn", "bn", "tn", "mil", "mln", "bln", "mio", "mrd", "md", "mds",
    "mld", "tsd", "cr",
];
const SCALE_SIGNS: [char; 10] = ['千', '万', '萬', '億', '亿', '兆', '천', '만', '억', '조'];
const CONTEXT_BYTES: usize = 80;
const MAX_NUMBER_BYTES: usize = 30;

#[derive(Serialize)]
pub(super) struct Price {
    /// As the page writes it.
    text: String,
    /// With a decimal point and no grouping. Absent where the writing allows two readings.
    #[serde(skip_serializing_if = "Option::is_none")]
    amount: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    currency: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    struck_out: bool,
    context: String,
}

/// Prices in microdata and Open Graph tags, which use a decimal point by definition.
pub(super) fn declared(page: &Page, pager: &mut Pager) -> Vec<Price> {
    let property = |node: &NodeRef<'_>| node.attr("itemprop").or_else(|| node.attr("property"));
    let root = page.root();
    let prices = root.descendants_it().filter_map(|node| {
        let name = property(&node)?;
        let currency_name = match &*name {
            "price" | "lowPrice" | "highPrice" => "priceCurrency",
            "product:price:amount" => "product:price:currency",
            "og:price:amount" => "og:price:currency",
            _ => return None,
        };
        let value = |node: NodeRef<'_>| match node.attr("content") {
            Some(content) => clip(content.trim(), MAX_NUMBER_BYTES).into_owned(),
            // A price is a few nodes; reading a whole section for one would be quadratic.
            None if node.descendants_it().nth(50).is_some() => String::new(),
            None => line(node, MAX_NUMBER_BYTES),
        };
        let text = value(node);
        // Only the offer's own elements: a neighbour may be in another currency.
        let offer = node.parent()?;
        let mut near = offer.descendants_it().take(200);
        let currency = near.find(|near| property(near).as_deref() == Some(currency_name));
        let is_plain =
            text.bytes().all(|b| b.is_ascii_digit() || b == b'.') && text.parse::<f64>().is_ok();
        is_plain.then(|| Price {
            amount: Some(text.clone()),
            text,
            currency: currency.map(value),
            struck_out: false,
            context: format!("declared as {name}"),
        })
    });
    pager.take(&(), prices)
}

/// Prices in the page's text. Code is left out, where `$1` is a variable.
pub(super) fn written(page: &Page, pager: &mut Pager) -> Vec<Price> {
    let text = Render::plain(usize::MAX)
        .without(&["pre", "code"])
        .children_of(page.root());
    let previous = [""].into_iter().chain(text.lines());
    pager.take(
        &(),
        text.lines()
            .zip(previous)
            .flat_map(|(line, previous)| in_line(line, previous)),
    )
}

fn in_line<'a>(line: &'a str, previous: &'a str) -> impl Iterator<Item = Price> + 'a {
    // A currency belongs to one number only: `used` is where the last price ended.
    let (mut at, mut used, mut struck_out) = (0, 0, false);
    std::iter::from_fn(move || {
        loop {
            let start = at + line.as_bytes()[at..].iter().position(u8::is_ascii_digit)?;
            struck_out ^= line[at..start].matches("~~").count() % 2 == 1;
            let number = number_at(&line[start..]);
            at = start + number.len();
            let Some(found) = money(&line[used..start], number, &line[at..], used == 0) else {
                continue;
            };
            let (from, to) = (start - found.before, at + found.after);
            (at, used) = (to, to);
            let left = line.ceil_char_boundary(from.saturating_sub(CONTEXT_BYTES));
            let right = line.floor_char_boundary(to + CONTEXT_BYTES / 2);
            let mut context = line[left..right].to_owned();
            // A price on a line of its own belongs to the name above it.
            if !line[left..from].contains(char::is_alphabetic) && left == 0 {
                context = format!("{} {context}", clip(previous, CONTEXT_BYTES))
                    .trim()
                    .to_owned();
            }
            return Some(Price {
                text: line[from..to].to_owned(),
                amount: found.amount,
                currency: Some(found.currency.to_owned()),
                struck_out,
                context,
            });
        }
    })
}

/// The digits at the start of `text` with their separators. `^` stands for raised cents.
fn number_at(text: &str) -> &str {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let mut end = digits(text);
    while let Some(separator) = text[end..].chars().next() {
        let next = end + separator.len_utf8();
        let continues = match (separator, digits(&text[next..])) {
            (' ', 3) => {
                digits(text) <= 3
                    && end < MAX_NUMBER_BYTES
                    && !text[..end].contains(['.', ',', '^'])
            }
            ('.' | ',', 1..) | ('\'' | '’', 3) | ('^', 2) => true,
            _ => false,
        };
        if !continues {
            break;
        }
        end = next + digits(&text[next..]);
    }
    &text[..end]
}

struct Money {
    currency: &'static str,
    amount: Option<String>,
    /// How many bytes on each side of the number belong to the price.
    before: usize,
    after: usize,
}

fn money(before: &str, number: &str, after: &str, starts_line: bool) -> Option<Money> {
    if number.len() > MAX_NUMBER_BYTES {
        return None;
    }
    let scaled = after_scale(after);
    let rest = scaled.unwrap_or(after);
    // The number is only the end of an amount in ".99 €" and "1万5000円".
    let mut is_unclear = scaled.is_some()
        || before.trim_end().ends_with(SCALE_SIGNS)
        || before
            .strip_suffix('.')
            .is_some_and(|head| head.is_empty() || head.ends_with(' '));
    let unsigned = before.strip_suffix(['-', '−']).unwrap_or(before);
    let spaced = unsigned.strip_suffix(' ').unwrap_or(unsigned);
    let leading = CURRENCIES.iter().find_map(|currency| {
        let head = spaced.strip_suffix(currency)?;
        let in_word = head.ends_with(|c: char| c.is_ascii_alphabetic())
            && currency.starts_with(|c: char| c.is_ascii_alphabetic());
        (!in_word).then_some((*currency, head))
    });
    let (currency, head, rest) = match leading {
        Some((currency, head)) => (currency, head, rest),
        None => {
            let (currency, rest) = currency_at_start(rest)?;
            // In "2 $5 tickets" the sign belongs to the 5.
            if rest.starts_with(|c: char| c.is_ascii_digit())
                || before.ends_with(|c: char| c.is_ascii_alphabetic())
            {
                return None;
            }
            // So it may in "2026 EUR 500", unless the next number has a currency of its own.
            if let Some(next) = rest.strip_prefix(' ')
                && next.starts_with(|c: char| c.is_ascii_digit())
                && currency_at_start(&next[number_at(next).len()..]).is_none()
            {
                if currency.ends_with(['$', '£']) {
                    return None;
                }
                is_unclear = true;
            }
            (currency, before, rest)
        }
    };
    // A hyphen straight after a word or a price joins a range, as in "$5-$10".
    let minus = head
        .strip_suffix(['-', '−'])
        .filter(|head| head.ends_with([' ', '(']) || (head.is_empty() && starts_line));
    let is_negative = minus.is_some() || (leading.is_some() && unsigned.len() < before.len());
    let groups_by_comma = currency.ends_with(['$', '£', '¥', '￥', '₩', '₹', '円', '元', '원'])
        && currency != "R$"
        || matches!(currency, "USD" | "GBP" | "JPY" | "KRW" | "CNY" | "INR");
    let amount = decimal(number, groups_by_comma).filter(|_| !is_unclear);
    Some(Money {
        currency,
        amount: amount.map(|amount| {
            if is_negative {
                format!("-{amount}")
            } else {
                amount
            }
        }),
        before: before.len() - minus.unwrap_or(head).len(),
        after: after.len() - rest.len(),
    })
}

/// What follows the scale, such as `million`, that starts `text`, perhaps after a space.
fn after_scale(text: &str) -> Option<&str> {
    let text = text.strip_prefix(' ').unwrap_or(text);
    let rest = text.trim_start_matches(char::is_alphabetic);
    let word = &text[..text.len() - rest.len()];
    let is = |scale: &&str| word.eq_ignore_ascii_case(scale);
    let starts = |scale: &&str| {
        let start = word.get(..scale.len());
        start.is_some_and(|start| start.eq_ignore_ascii_case(scale))
    };
    if SHORT_SCALES.iter().any(is) || SCALES.iter().any(starts) {
        // As in "3 Mio. €".
        let after_dot = rest.strip_prefix('.');
        return after_dot
            .filter(|rest| currency_at_start(rest).is_some())
            .or(Some(rest));
    }
    let rest = text.trim_start_matches(SCALE_SIGNS);
    (rest.len() < text.len()).then_some(rest)
}

/// The currency that starts `text`, perhaps after a space, and what follows it.
fn currency_at_start(text: &str) -> Option<(&'static str, &str)> {
    let text = text.strip_prefix(' ').unwrap_or(text);
    CURRENCIES.iter().find_map(|word| {
        let rest = text.strip_prefix(word)?;
        let in_word = word.ends_with(|c: char| c.is_ascii_alphabetic())
            && rest.starts_with(char::is_alphabetic);
        (!in_word).then_some((*word, rest))
    })
}

/// `1,234.50` and `1.234,50` are both 1234.50. `1.234` could be a thousand times more or less.
fn decimal(number: &str, groups_by_comma: bool) -> Option<String> {
    let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
    let grouped = |text: &str| {
        // Indian numbers have groups of two, but never as the last.
        let sizes: Vec<_> = text
            .split(|c: char| !c.is_ascii_digit())
            .skip(1)
            .map(str::len)
            .collect();
        let regular = sizes.iter().all(|size| matches!(size, 2 | 3)) && sizes.last() != Some(&2);
        regular.then(|| digits(text))
    };
    let Some(at) = number.rfind(['.', ',', '^']) else {
        // "$5 100" may be a price and then a count.
        return grouped(number).filter(|_| !(groups_by_comma && number.contains(' ')));
    };
    let (whole, separator, fraction) = (&number[..at], &number[at..=at], &number[at + 1..]);
    let is_only = whole.bytes().all(|byte| byte.is_ascii_digit());
    if whole.contains(separator) {
        grouped(number)
    } else if is_only && fraction.len() == 3 && whole.len() <= 3 && whole != "0" {
        (groups_by_comma && separator == ",").then(|| digits(number))
    } else {
        Some(format!("{}.{fraction}", grouped(whole)?))
    }
}
