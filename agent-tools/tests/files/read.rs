use std::fs::File;
use std::os::unix::fs::FileExt;

use agent_tools::files::Files;
use serde_json::json;

use crate::{Fixture, page, utf16};

#[tokio::test]
async fn files_from_windows_read_like_clean_ones() {
    let f = Fixture::new();
    let text = "name;price\r\ncafé;3,50 €\r\n";
    let marked = format!("\u{feff}{text}");
    for (bytes, encoding) in [
        (marked.clone().into_bytes(), "utf-8"),
        (marked.clone().into_bytes(), "utf-8-sig"),
        (utf16(&marked, u16::to_le_bytes), "utf-8"),
        (utf16(&marked, u16::to_be_bytes), "utf-16"),
        (utf16(text, u16::to_le_bytes), "UTF_16_LE"),
        (b"name;price\r\ncaf\xe9;3,50 \x80\r\n".to_vec(), "cp1252"),
    ] {
        f.put("a.csv", bytes);
        assert_eq!(
            f.ok("read_file", json!({"path": "a.csv", "encoding": encoding}))
                .await,
            text
        );
    }
}

#[tokio::test]
async fn bytes_that_are_not_text_are_explained() {
    let f = Fixture::new();
    for (bytes, reason) in [
        (
            &b"caf\xe9 au lait"[..],
            "not valid UTF-8 at byte 3. If it is text, set `encoding`",
        ),
        (b"caf\xc3", "not valid UTF-8 at byte 3"),
        (b"\x80uro", "not valid UTF-8 at byte 0"),
        (b"a\0b\0", "`encoding`"),
        (b"\xff\xfe\0\0a\0\0\0", "NUL"),
        (b"PK\x03\x04rest", ".xlsx"),
        (b"%PDF-1.7\n", "a PDF of 9 bytes"),
    ] {
        f.put("a", bytes);
        f.refuses("read_file", json!({"path": "a"}), reason).await;
    }
    f.refuses(
        "read_file",
        json!({"path": "a", "encoding": "klingon"}),
        "unknown `encoding`",
    )
    .await;
}

#[tokio::test]
async fn a_cut_splits_no_character() {
    let f = Fixture::new();
    f.put("a", "añño");
    assert_eq!(
        page(
            &f.ok("read_file", json!({"path": "a", "max_bytes": 4}))
                .await
        ),
        ("añ", Some(3))
    );
    assert_eq!(
        f.ok("read_file", json!({"path": "a", "max_bytes": 6}))
            .await,
        "añño"
    );
    assert_eq!(
        f.ok("read_file", json!({"path": "a", "offset": 2})).await,
        "ño"
    );
    assert_eq!(
        f.ok("read_file", json!({"path": "a", "offset": 6})).await,
        "[End of file.]"
    );
    f.refuses(
        "read_file",
        json!({"path": "a", "offset": 1, "max_bytes": 1}),
        "at least 4",
    )
    .await;
    f.refuses(
        "read_file",
        json!({"path": "a", "offset": u64::MAX}),
        "past the end",
    )
    .await;
    f.put("a", utf16("\u{feff}🌍ab", u16::to_le_bytes));
    for offset in 3..=6 {
        assert_eq!(
            f.ok("read_file", json!({"path": "a", "offset": offset}))
                .await,
            "ab"
        );
    }
}

#[tokio::test]
async fn pages_add_up_to_the_file() {
    let f = Fixture::with(|root| Files::new(root).max_read_bytes(24));
    let mut random = fastrand::Rng::with_seed(7);
    for (encoding, alphabet) in [
        ("utf-8", "añ€🌍\n"),
        ("utf-16le", "añ€🌍\n"),
        ("utf-16be", "añ€🌍\n"),
        ("shift_jis", "a日本ｱ\n"),
        ("gb18030", "a中🌍ñ1"),
        ("windows-1252", "a€€é"),
    ] {
        let alphabet: Vec<char> = alphabet.chars().collect();
        let text: String = (0..400)
            .map(|_| alphabet[random.usize(..alphabet.len())])
            .collect();
        f.put(
            "a",
            match encoding {
                "utf-16le" => utf16(&text, u16::to_le_bytes),
                "utf-16be" => utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
                _ => encoding_rs::Encoding::for_label(encoding.as_bytes())
                    .unwrap()
                    .encode(&text)
                    .0
                    .into(),
            },
        );
        let (mut joined, mut next) = (String::new(), Some(0));
        while let Some(offset) = next {
            let arguments = json!({"path": "a", "encoding": encoding, "offset": offset, "max_bytes": random.u64(4..40)});
            let result = f.ok("read_file", arguments).await;
            let (part, rest) = page(&result);
            assert!(part.len() <= 24);
            joined += part;
            next = rest;
        }
        assert_eq!(joined, text, "{encoding}");
    }
}

#[tokio::test]
async fn a_part_of_a_huge_file_is_read_alone() {
    let f = Fixture::new();
    let offset = 10_000_000_000;
    File::create(f.path("sparse"))
        .unwrap()
        .write_all_at(&[b'x'; 70_000], offset)
        .unwrap();
    let result = f
        .ok("read_file", json!({"path": "sparse", "offset": offset}))
        .await;
    assert_eq!(page(&result), (&*"x".repeat(64_000), Some(offset + 64_000)));
}

#[tokio::test]
async fn a_pipe_is_refused_at_once() {
    let f = Fixture::new();
    assert!(
        std::process::Command::new("mkfifo")
            .arg(f.path("pipe"))
            .status()
            .unwrap()
            .success()
    );
    f.refuses("read_file", json!({"path": "pipe"}), "is a pipe")
        .await;
    f.refuses(
        "write_file",
        json!({"path": "pipe", "content": "x", "mode": "append"}),
        "is a pipe",
    )
    .await;
    f.refuses(
        "list_directory",
        json!({"path": "pipe"}),
        "folder is needed",
    )
    .await;
}

#[tokio::test]
async fn an_image_comes_back_as_an_image() {
    let f = Fixture::new();
    let gif =
        b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
    f.put("dot", gif);
    let result = f.tools.call("read_file", r#"{"path":"dot"}"#).await;
    let images: Vec<_> = result
        .content()
        .images()
        .map(|image| image.bytes().to_vec())
        .collect();
    assert_eq!(images, [gif]);
}
