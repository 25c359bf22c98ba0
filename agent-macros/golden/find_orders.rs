#[allow(clippy::unused_async, clippy::too_many_arguments)]
async fn find_orders(
    db: &Orders,
    user: &UserId,
    status: Option<&str>,
    limit: u32,
) -> anyhow::Result<Vec<Order>> {
    db.find(user, status, limit).await
}
#[doc(hidden)]
#[allow(non_camel_case_types, dead_code)]
enum find_orders {}
#[allow(deprecated, clippy::all, clippy::pedantic)]
const _: () = {
    use ::agent_core::{self as __core, __private as __tool};
    impl __tool::Declared for find_orders {
        type Tool = Self;
        const NAME: &'static str = "find_orders";
        const LISTED_TWICE: &'static str = "two tools in this set are named `find_orders`; remove one, or rename it with `#[tool(name = \"...\")]`";
    }
    static __SPEC: __tool::Spec = __tool::Spec {
        name: "find_orders",
        description: "Look up a customer's orders.",
        read_only: true,
        exclusive: false,
        strict: false,
        timeout_millis: ::core::option::Option::None,
        retries: ::core::option::Option::None,
        context: &[<UserId as __tool::ContextValue>::need],
        describe: |__parameters| {
            <<Option<
                &'static str,
            > as __tool::Borrowed>::Owned as __tool::Argument>::describe(
                    __parameters,
                    "status",
                )
                .description("Only orders in this state.");
            <u32 as __tool::DefaultValue>::set(
                <u32 as __tool::Argument>::describe(__parameters, "limit")
                    .min(&"1")
                    .max(&"100"),
                20,
            );
        },
        start: |__call| {
            let __argument0 = <Orders as __tool::Shared>::state(__call, 0usize)?;
            let __argument1 = <UserId as __tool::ContextValue>::context(__call)?;
            let __argument2 = <<Option<
                &'static str,
            > as __tool::Borrowed>::Owned as __tool::Argument>::take(__call)?;
            let __argument3 = <u32 as __tool::Argument>::take(__call)?;
            __tool::Call::future(
                __call,
                async move {
                    use __tool::choices::*;
                    let __returned = find_orders(
                            &*__argument0,
                            &*__argument1,
                            <Option<
                                &'static str,
                            > as __tool::Borrowed>::lend(&__argument2),
                            __argument3,
                        )
                        .await;
                    match (&&__tool::Probe::of(&__returned))
                        .tool_return()
                        .split(__returned)
                    {
                        ::core::result::Result::Ok(__value) => {
                            (&&&__tool::Probe::of(&__value))
                                .tool_output()
                                .convert(__value)
                        }
                        ::core::result::Result::Err(__value) => {
                            (&&&&__tool::Probe::of(&__value))
                                .tool_error()
                                .convert(__value)
                        }
                    }
                },
            )
        },
        schema: __tool::Evaluated::new(),
    };
    impl<__S0: __tool::State<Orders>> __tool::Bind<__tool::Given<(__S0,)>>
    for find_orders {
        fn bind(__given: __tool::Given<(__S0,)>) -> __core::Tool {
            __SPEC
                .bind(
                    ::std::vec![<Orders as __tool::Shared>::erase(__given.0.0.share())],
                )
        }
    }
};
fn tools(db: Orders, more: ToolSet) -> ToolSet {
    type __Tool0 = find_orders;
    #[allow(unused)]
    const _: () = {
        let mut names = agent_core::__private::Names::<5usize>::EMPTY;
        if names.repeats(<__Tool0 as agent_core::__private::Declared>::NAME) {
            ::core::panic!(
                "{}",
                <__Tool0 as agent_core::__private::Declared>::LISTED_TWICE,
            )
        }
    };
    #[allow(unused_mut)]
    let mut registry = <agent_core::__private::Registry as ::core::default::Default>::default();
    registry
        .add(
            <<__Tool0 as agent_core::__private::Declared>::Tool as agent_core::__private::Bind<
                _,
            >>::bind(agent_core::__private::Given((db,))),
        );
    registry.spread(more);
    registry.finish()
}
