//! In-process dispatch through rig's `ToolSet`.
include!("../../../timing.rs");

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let (set, mut context) = (peer_rig::tool_set(), rig::tool::ToolContext::new());
    let schema = set.tool_definitions()[10].parameters.to_string();
    println!(
        "{} tools, schema of {} bytes: {schema}",
        set.len(),
        schema.len()
    );
    time!(
        "rig",
        set.execute(name(), arguments(), &mut context)
            .await
            .output()
            .render()
    );
}
