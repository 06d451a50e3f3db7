use proc_macro2::TokenStream;
pub fn expand(_: TokenStream) -> syn::Result<TokenStream> { Ok(TokenStream::new()) }
