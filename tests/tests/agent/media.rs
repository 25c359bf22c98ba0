//! Images and documents, in prompts and results.

use crate::support::*;
use agent_core::{Content, Document, Image};

/// The header of a GIF, which is all that anyone here reads.
fn picture(side: u16) -> Image {
    let side = side.to_le_bytes();
    Image::new([&b"GIF89a"[..], &side, &side, &[0; 8]].concat()).unwrap()
}

fn camera(rig: &Rig, side: u16, count: usize) -> Agent {
    rig.agent_with(plain_tool("look", move || async move {
        Ok(Content::from("A view.").with(vec![picture(side); count]))
    }))
}

fn look() -> Reply {
    Reply::call("look", json!({}))
}

#[tokio::test]
async fn prompts_and_results_carry_images_and_documents_as_blocks() {
    let rig = rig![look(), done()];
    let prompt = Content::from(picture(1))
        .with(Document::pdf("%PDF-1.7").unwrap())
        .with(Document::text("Notes."))
        .with(" ")
        .with("Compare.");
    let (agent, mut chat) = (camera(&rig, 2, 1), Conversation::new());
    agent.send(&mut chat, prompt).step().await.unwrap();
    agent.resume(&mut reloaded(&chat)).await.unwrap();

    let request = rig.last();
    assert_eq!(
        kinds(&messages(&request)[0]),
        ["image", "document", "document", "text"]
    );
    assert_eq!(
        kinds(&messages(&request)[2]["content"][0]),
        ["text", "image"]
    );
}

#[tokio::test]
async fn images_past_the_limits_of_a_request_are_left_out_with_a_note() {
    // Above 20 images none may pass 3,000 pixels, and 600 is the most of any size.
    for (side, count) in [(4000, 15), (1, 400)] {
        let rig = rig![look(), look(), done(), done()];
        let (agent, mut chat) = (camera(&rig, side, count), Conversation::new());
        let (events, error) = drain(agent.send(&mut chat, "Go.").stream()).await;
        assert!(error.is_none(), "{error:?}");
        assert!(
            events
                .iter()
                .any(|event| matches!(event, Event::Retry { .. }))
        );
        rig.assert_results(&["A view.\n[The image is left out"]);

        agent.send(&mut chat, "Go on.").await.unwrap();
        assert_eq!(rig.last().raw().matches("image/gif").count(), count);
        assert_eq!(rig.model.rejections().len(), 1);
    }
}

#[tokio::test]
async fn a_pdf_that_the_api_refuses_does_not_end_the_conversation() {
    for refusal in [
        Step::error(400, "A maximum of 600 PDF pages may be provided."),
        Step::error(413, "Request exceeds the maximum size"),
    ] {
        let rig = rig![look(), refusal, done()];
        let open = plain_tool("look", || async { Ok(Document::pdf("%PDF-1.7")?) });
        rig.agent_with(open).run("Go.").await.unwrap();
        rig.assert_results(&["[The document is left out"]);
    }
}

#[tokio::test]
async fn media_is_kept_if_leaving_it_out_does_not_help() {
    let refusal = || Step::error(400, "Could not process image");
    let rig = rig![look(), refusal(), refusal()];
    let error = assert_stops!(camera(&rig, 1, 1).run("Go.").await, RunErrorKind::Api(_));
    rig.assert_resumes(&error.into_conversation().unwrap())
        .await;
    assert!(rig.last().raw().contains("image/gif"));
}

#[tokio::test]
async fn a_prompt_with_too_many_images_is_an_error_and_can_be_taken_back() {
    let rig = rig![];
    let mut chat = Conversation::new();
    let error = rig
        .agent
        .send(&mut chat, vec![picture(1); 601])
        .await
        .unwrap_err();
    assert!(error.to_string().contains("too many images"));
    chat.retract();
    rig.assert_goes_on(&chat).await;
}
