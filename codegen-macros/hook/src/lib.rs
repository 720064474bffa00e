//! The attribute that marks a function as a hook of a description.

use proc_macro::TokenStream;
use quote::quote;
use syn::{Error, FnArg, ItemFn, Type, parse_macro_input};

/// Makes a function available to the `ComplexPattern` that names it.
///
/// A matcher is `fn(&Dag, NodeId) -> Option<[NodeId; N]>`, where N is the pattern's number of
/// results. One that adds nodes takes `&mut Edit` instead, and its pattern must set `Mutating`.
/// The generated code states what the description expects, so any difference is a type error.
#[proc_macro_attribute]
pub fn hook(arguments: TokenStream, item: TokenStream) -> TokenStream {
    parse_macro_input!(arguments as syn::parse::Nothing);
    let function = parse_macro_input!(item as ItemFn);
    let mutating = match function.sig.inputs.first() {
        Some(FnArg::Typed(first)) if let Type::Reference(reference) = &*first.ty => {
            reference.mutability.is_some()
        }
        _ => {
            let message = "a hook's first parameter must be `&Dag`, or `&mut Edit` if it mutates";
            return Error::new_spanned(&function.sig, message).to_compile_error().into();
        }
    };
    let kind = if mutating { quote!(MutatingMatcher) } else { quote!(Matcher) };
    let name = &function.sig.ident;
    // A module may share the function's name. Generated code finds the hook only through it.
    quote! {
        #function

        #[doc(hidden)]
        pub(crate) mod #name {
            pub(crate) const fn hook<const N: usize>(
                function: ::tdc_runtime::hook::#kind<N>,
            ) -> ::tdc_runtime::hook::Marked<::tdc_runtime::hook::#kind<N>> {
                ::tdc_runtime::hook::Marked(function)
            }
        }
    }
    .into()
}
