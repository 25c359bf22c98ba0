//! Which of a geocoder's hits a name such as `Paris, US` means.

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Names of countries other than the geocoder's own, in folded form.
const COUNTRY_ALIASES: &[(&str, &[&str])] = &[
    ("AE", &["uae"]),
    ("CI", &["cotedivoire", "ivorycoast"]),
    ("CZ", &["czechia", "czechrepublic"]),
    ("GB", &["uk", "britain", "greatbritain"]),
    ("KR", &["korea", "republicofkorea"]),
    ("NL", &["holland"]),
    ("RU", &["russianfederation"]),
    ("TR", &["turkey", "turkiye"]),
    ("US", &["usa", "america", "unitedstatesofamerica"]),
];

/// The countries whose regions are usually written by their postal abbreviations.
const REGIONS: &[(&str, &str)] = &[
    (
        "US",
        "al=alabama ak=alaska az=arizona ar=arkansas ca=california co=colorado ct=connecticut \
         de=delaware dc=districtofcolumbia dc=washingtondc fl=florida ga=georgia hi=hawaii \
         id=idaho il=illinois in=indiana ia=iowa ks=kansas ky=kentucky la=louisiana me=maine \
         md=maryland ma=massachusetts mi=michigan mn=minnesota ms=mississippi mo=missouri \
         mt=montana ne=nebraska nv=nevada nh=newhampshire nj=newjersey nm=newmexico ny=newyork \
         nc=northcarolina nd=northdakota oh=ohio ok=oklahoma or=oregon pa=pennsylvania \
         ri=rhodeisland sc=southcarolina sd=southdakota tn=tennessee tx=texas ut=utah vt=vermont \
         va=virginia wa=washington wv=westvirginia wi=wisconsin wy=wyoming",
    ),
    (
        "CA",
        "ab=alberta bc=britishcolumbia mb=manitoba nb=newbrunswick nl=newfoundlandandlabrador \
         ns=novascotia nt=northwestterritories nu=nunavut on=ontario pe=princeedwardisland \
         qc=quebec sk=saskatchewan yt=yukon",
    ),
    (
        "AU",
        "act=australiancapitalterritory nsw=newsouthwales nt=northernterritory qld=queensland \
         sa=southaustralia tas=tasmania vic=victoria wa=westernaustralia",
    ),
];

/// A hit of the geocoder, which leaves out members that are empty or zero.
#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct Place {
    name: String,
    pub(super) latitude: f64,
    pub(super) longitude: f64,
    feature_code: String,
    country_code: String,
    country: String,
    admin1: String,
    admin2: String,
}

impl Place {
    /// Name, region and country, in a form that selects this place when it is asked for.
    pub(super) fn label(&self) -> String {
        let country = if self.country.is_empty() {
            &self.country_code
        } else {
            &self.country
        };
        let mut parts = vec![self.name.as_str(), &self.admin1, country];
        parts.retain(|part| !part.is_empty());
        parts.dedup();
        format!("{:.200}", parts.join(", "))
    }

    /// An entry without a name is no place, though its missing coordinates read as 0, 0.
    pub(super) fn is_named(&self) -> bool {
        !self.name.is_empty()
    }

    /// A town or city, rather than an airport or a cape.
    pub(super) fn is_populated(&self) -> bool {
        self.feature_code.starts_with("PPL")
    }

    pub(super) fn is_namesake_of(&self, other: &Self) -> bool {
        self.is_populated() && self.name == other.name && self.label() != other.label()
    }

    /// Whether `qualifier` names this place's country, region or county.
    pub(super) fn lies_in(&self, qualifier: &str) -> bool {
        let wanted = fold(qualifier);
        let abbreviation = format!("{wanted}={}", fold(&self.admin1));
        [
            &self.country_code,
            &self.country,
            &self.admin1,
            &self.admin2,
        ]
        .iter()
        .any(|area| area.split(',').any(|part| fold(part) == wanted))
            || COUNTRY_ALIASES.iter().any(|(code, aliases)| {
                *code == self.country_code && aliases.contains(&wanted.as_str())
            })
            || REGIONS.iter().any(|(code, regions)| {
                *code == self.country_code && regions.split(' ').any(|r| r == abbreviation)
            })
    }
}

/// Letters and digits alone, in lower case, without accents or a leading "the".
pub(super) fn fold(text: &str) -> String {
    let lower = text.trim().to_lowercase();
    let bare = lower.strip_prefix("the ").unwrap_or(&lower);
    bare.nfd()
        .filter(|c| c.is_alphanumeric() && !is_combining_mark(*c))
        .collect()
}
