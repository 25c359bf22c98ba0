//! Turns the settings into each category's tools.

use std::num::NonZero;
use std::time::Duration;

use agent_core::ToolSet;
use agent_tools::api::{self, Api, Credential, ExchangeRates, Rest, Weather};
use agent_tools::code::{self, Isolation, Sandbox};
use agent_tools::communication::{self, Calendar, Communication, Google, Mailer, Slack};
use agent_tools::database::{self, Database};
use agent_tools::files::{self, Files};
use agent_tools::http::{Guard, InvalidSetting};
use agent_tools::web::{self, Search, Web};
use agent_tools::{Root, chart, math};
use anyhow::{Context, Result, bail};

use crate::catalog::Category;
use crate::config::{self, Config};
use crate::input::{required_variable, variable};

/// Calls a builder's setter once for each value: never for `None`, so the library's default holds.
pub trait Configure: Sized {
    fn with<T>(
        self,
        values: impl IntoIterator<Item = T>,
        set: impl FnMut(Self, T) -> Self,
    ) -> Self {
        values.into_iter().fold(self, set)
    }

    fn try_with(
        self,
        values: impl IntoIterator<Item = impl AsRef<str>>,
        set: impl Fn(Self, &str) -> Result<Self, InvalidSetting>,
    ) -> Result<Self, InvalidSetting> {
        values
            .into_iter()
            .try_fold(self, |builder, value| set(builder, value.as_ref()))
    }
}

impl<T> Configure for T {}

/// Those of a category's tools that are set up. Only a database is connected to.
pub async fn tools(category: Category, config: &Config, guard: &Guard) -> Result<ToolSet> {
    Ok(match (category, &config.database, &config.root) {
        (Category::Database, Some(url), _) => database::tools(connect(url, &config.sql).await?),
        (Category::Files, _, Some(path)) => {
            // Not for code too: under Landlock, no code would run beside the database.
            let root = root(path, config)?.with(config.sqlite_file(), Root::protect);
            files::tools(files(root, &config.files))
        }
        // Code could write what `write_file` may not.
        (Category::Code, _, Some(path)) if !config.files.read_only => {
            code::tools(sandbox(root(path, config)?, &config.code))
        }
        (Category::Database | Category::Files | Category::Code, ..) => ToolSet::new(),
        (Category::Web, ..) => web::tools(web(&config.web)?.guard(guard.clone())),
        (Category::Api, ..) => api::tools(api(config, guard)?),
        (Category::Communication, ..) => communication::tools(communication(config)?),
        (Category::Math, ..) => math::tools(),
        (Category::Chart, ..) => chart::tools(),
    })
}

pub fn guard(config: &Config) -> Result<Guard> {
    Ok(Guard::new()
        .try_with(&config.allow_host, Guard::allow_host)?
        .try_with(
            config.web.allow_domain.iter().flatten(),
            Guard::allow_domain,
        )?
        .with(config.web.max_bytes.map(NonZero::get), Guard::max_bytes))
}

fn seconds(count: NonZero<u64>) -> Duration {
    Duration::from_secs(count.get())
}

async fn connect(url: &str, settings: &config::Sql) -> Result<Database> {
    let database = Database::connect(url)
        .await?
        .with(settings.writable_tables.as_ref(), Database::writable_tables)
        .with(settings.max_rows.map(NonZero::get), Database::max_rows)
        .with(settings.max_bytes.map(NonZero::get), Database::max_bytes)
        .with(settings.max_changed_rows, Database::max_changed_rows)
        .with(settings.timeout_seconds.map(seconds), Database::timeout);
    Ok(if settings.read_only {
        database.read_only()
    } else {
        database
    })
}

fn root(path: &std::path::Path, config: &Config) -> Result<Root> {
    Ok(Root::open(path)?.with(&config.protect, Root::protect))
}

fn files(root: Root, settings: &config::Files) -> Files {
    Files::new(root)
        .read_only(settings.read_only)
        .with(
            settings.max_read_bytes.map(NonZero::get),
            Files::max_read_bytes,
        )
        .with(settings.max_entries.map(NonZero::get), Files::max_entries)
}

fn sandbox(root: Root, settings: &config::Code) -> Sandbox {
    let isolation = match &settings.isolation {
        config::Isolation::Auto => Isolation::Auto,
        config::Isolation::Bubblewrap => Isolation::Bubblewrap,
        config::Isolation::Landlock => Isolation::Landlock,
        config::Isolation::Wrapper(command) => Isolation::Wrapper(command.clone()),
        config::Isolation::None => Isolation::None,
    };
    Sandbox::new(root)
        .isolation(isolation)
        .allow_unprotected(settings.allow_unprotected)
        .with(settings.python.as_ref(), Sandbox::python)
        .with(&settings.readable, Sandbox::readable)
        .with(&settings.env, |sandbox, (name, value)| {
            sandbox.env(name, value)
        })
        .with(
            settings.allowed_packages.as_ref(),
            Sandbox::allowed_packages,
        )
        .with(settings.package_cache.as_ref(), Sandbox::package_cache)
        .with(
            settings.max_memory_bytes.map(NonZero::get),
            Sandbox::max_memory_bytes,
        )
        .with(
            settings.max_processes.map(NonZero::get),
            Sandbox::max_processes,
        )
        .with(
            settings.max_output_bytes.map(NonZero::get),
            Sandbox::max_output_bytes,
        )
}

fn web(settings: &config::Web) -> Result<Web> {
    let search = if let Some(url) = variable("SEARXNG_BASE_URL") {
        Search::searxng(&url)?
    } else if let Some(key) = variable("BRAVE_API_KEY") {
        Search::brave(key).try_with(variable("BRAVE_BASE_URL"), Search::base_url)?
    } else {
        variable("TAVILY_API_KEY")
            .map_or_else(Search::tavily_keyless, Search::tavily)
            .try_with(variable("TAVILY_BASE_URL"), Search::base_url)?
    };
    Ok(Web::new()
        .search(search)
        .with(settings.page_bytes.map(NonZero::get), Web::page_bytes)
        .with(settings.timeout_seconds.map(seconds), Web::timeout))
}

fn api(config: &Config, guard: &Guard) -> Result<Api> {
    let mut rest = Rest::new().guard(guard.clone());
    for setting in &config.credentials {
        let credential = credential(setting)
            .with_context(|| format!("the credential for {}", setting.origin))?;
        rest = rest.credential(&setting.origin, credential)?;
    }
    let weather = Weather::new()
        .with(variable("OPEN_METEO_API_KEY").as_deref(), Weather::api_key)
        .try_with(variable("OPEN_METEO_BASE_URL"), Weather::base_url)?
        .try_with(
            variable("OPEN_METEO_GEOCODING_BASE_URL"),
            Weather::geocoding_url,
        )?;
    let rates =
        ExchangeRates::new().try_with(variable("FRANKFURTER_BASE_URL"), ExchangeRates::base_url)?;
    Ok(Api::new().rest(rest).weather(weather).exchange_rates(rates))
}

fn credential(setting: &config::Credential) -> Result<Credential> {
    let secret = required_variable(&setting.env)?;
    Ok(match (&setting.header, &setting.query, &setting.user) {
        (None, None, None) => Credential::bearer(secret),
        (Some(name), None, None) => Credential::header(name, secret),
        (None, Some(name), None) => Credential::query(name, secret),
        (None, None, Some(user)) => Credential::basic(user, secret),
        _ => bail!("give only one of `header`, `query` and `user`"),
    })
}

fn communication(config: &Config) -> Result<Communication> {
    let mut services = Communication::new();
    if variable("SMTP_URL").and(variable("SMTP_FROM")).is_some() {
        services = services.mailer(mailer(config)?);
    }
    if variable("SLACK_BOT_TOKEN").is_some() {
        let channels = config
            .communication
            .allow_channel
            .iter()
            .flatten()
            .map(String::as_str);
        services = services.slack(Slack::from_env()?.with(channels, Slack::allow_channel));
    }
    if let Some(place) = &config.calendar {
        services = services.calendar(calendar(place, config)?);
    }
    Ok(services)
}

fn mailer(config: &Config) -> Result<Mailer> {
    let mailer = Mailer::from_env()?.try_with(&config.allow_recipient, Mailer::allow_recipient)?;
    let Some(path) = &config.communication.smtp_root_certificate else {
        return Ok(mailer);
    };
    let pem = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(mailer.root_certificate(&pem)?)
}

fn calendar(place: &str, config: &Config) -> Result<Calendar> {
    let calendar = if let Some(id) = place.strip_prefix("google:") {
        let google = Google::refresh_token(
            &required_variable("GOOGLE_CLIENT_ID")?,
            &required_variable("GOOGLE_CLIENT_SECRET")?,
            &required_variable("GOOGLE_REFRESH_TOKEN")?,
        )
        .try_with(variable("GOOGLE_CALENDAR_BASE_URL"), Google::base_url)?
        .try_with(variable("GOOGLE_TOKEN_URL"), Google::token_url)?;
        Calendar::google(google.calendar_id(id))
    } else if place.contains("://") {
        Calendar::caldav(place)?
    } else {
        Calendar::folder(place)
    };
    Ok(calendar
        .try_with(&config.communication.time_zone, Calendar::time_zone)?
        .try_with(&config.communication.organizer, Calendar::organizer)?
        .try_with(&config.allow_recipient, Calendar::allow_recipient)?)
}
