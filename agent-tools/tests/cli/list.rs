use crate::{User, finish, names};

#[tokio::test]
async fn all_21_are_on_once_set_up_and_nothing_connects() {
    let services = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    services.set_nonblocking(true).unwrap();
    let address = services.local_addr().unwrap();
    let url = format!("http://{address}");
    let user = User::new()
        .set("SMTP_URL", &format!("smtp://{address}"))
        .set("SMTP_FROM", "me@example.com")
        .set("SLACK_BOT_TOKEN", "token")
        .set("SLACK_BASE_URL", &url)
        .set("SEARXNG_BASE_URL", &url);
    user.write("shop.db", "");
    let options = ["--database", "sqlite:shop.db", "--calendar", &url];
    assert_eq!(user.tools(&options).await.len(), 21);
    assert!(services.accept().is_err());
}

#[tokio::test]
async fn a_tool_that_is_off_is_shown_with_its_setting() {
    let listed = User::new().run(&["list"]).await;
    let off: Vec<_> = listed
        .out
        .lines()
        .filter(|line| line.contains(" off "))
        .collect();
    assert_eq!(off.len(), 6);
    for (tool, setting) in [
        ("query_database", "--database"),
        ("send_email", "SMTP_URL"),
        ("send_slack_message", "SLACK_BOT_TOKEN"),
        ("create_calendar_event", "--calendar"),
    ] {
        assert!(
            off.iter()
                .any(|line| line.contains(tool) && line.contains(setting)),
            "{tool}"
        );
    }
    assert!(!listed.out.contains('\x1b'));
}

#[tokio::test]
async fn the_home_folder_and_the_top_are_no_default_root() {
    let user = User::new();
    assert_eq!(user.tools(&["--tools", "files,code"]).await.len(), 5);
    for folder in [user.home.path(), "/".as_ref()] {
        let mut command = user.command(&["list", "--json", "--tools", "files,code"]);
        let listed = finish(command.current_dir(folder).spawn().unwrap()).await;
        assert_eq!(names(&listed), [""; 0], "{folder:?}");
    }
}

#[tokio::test]
async fn tools_are_chosen_by_name_or_category_on_both_sides_of_the_command() {
    let user = User::new();
    let listed = user
        .run(&[
            "--tools",
            "chart, fetch_url",
            "list",
            "--json",
            "--tools=calculate",
        ])
        .await;
    assert_eq!(names(&listed), ["fetch_url", "calculate", "render_chart"]);
    user.run(&["--tools", "calculator", "list"])
        .await
        .shows(2, "Did you mean `calculate`?");
}

#[tokio::test]
async fn wrong_usage_or_set_up_exits_with_2() {
    let user = User::new();
    for (arguments, cause) in [
        (&["lst"][..], "list"),
        (&["--root", "missing", "list"], "missing"),
        (&["--database", "sqlite:missing.db", "list"], "missing.db"),
        (&["--database", "env:SHOP_URL", "list"], "SHOP_URL"),
        (&["--allow-host", "http://wiki", "list"], "HOST:PORT"),
        (&["--config", "missing.toml", "list"], "missing.toml"),
        (&["run", "Hi", "--max-turns", "0"], "--max-turns"),
        (&["run", "Hi"], "ANTHROPIC_API_KEY"),
        (&["call", "calculat"], "Did you mean `calculate`?"),
        (&["call", "query_database"], "--database"),
        (&["--tools", "chart", "call", "calculate"], "--tools"),
    ] {
        let ran = user.run(arguments).await;
        ran.shows(2, cause);
        assert_eq!(ran.out, "");
    }
}
