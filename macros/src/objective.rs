use proc_macro2::TokenStream;
pub fn expand_objective(_: TokenStream, item: TokenStream) -> syn::Result<TokenStream> { Ok(item) }
pub fn expand_residual(_: TokenStream, item: TokenStream) -> syn::Result<TokenStream> { Ok(item) }
